#include "os/tls.hpp"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include <cstring>

#include "base/text.hpp"

namespace stet::os {
namespace {

std::string last_fault() {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const char* reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  return reason != nullptr ? reason : "it broke off";
}

error broken() { return fail(errc::unavailable, "the connection to the server broke"); }

result<channel::progress> plain_outcome(ssize_t count, channel::need otherwise) {
  if (count > 0) return channel::progress{.bytes = static_cast<std::size_t>(count)};
  if (count < 0 && (errno == EAGAIN || errno == EINTR))
    return channel::progress{.awaits = otherwise};
  return broken();
}

int at_most_an_int(std::size_t bytes) {
  return static_cast<int>(std::min<std::size_t>(bytes, mib));
}

}  // namespace

tls_context::tls_context(ssl_ctx_st* made) : held_(made, SSL_CTX_free) {
  SSL_CTX_set_min_proto_version(made, TLS1_2_VERSION);
  // Most connections are waiting, and should then hold no buffers.
  SSL_CTX_set_mode(made, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                             SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  SSL_CTX_set_options(made, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_session_cache_mode(made, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(made, 0);
}

result<tls_context> tls_context::for_server(const fs::path& certificate, const fs::path& key) {
  tls_context made(SSL_CTX_new(TLS_server_method()));
  // Otherwise it would ask the terminal for a key's password.
  SSL_CTX_set_default_passwd_cb(made.held_.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(made.held_.get(), certificate.c_str()) != 1)
    return invalid("cannot use ", certificate.native(), " as a certificate in PEM: ", last_fault());
  if (SSL_CTX_use_PrivateKey_file(made.held_.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(made.held_.get()) != 1)
    return invalid("cannot use ", key.native(),
                   " as that certificate's key, in PEM and with no password: ", last_fault());
  return made;
}

result<tls_context> tls_context::for_client(const fs::path& authorities) {
  tls_context made(SSL_CTX_new(TLS_client_method()));
  SSL_CTX_set_verify(made.held_.get(), SSL_VERIFY_PEER, nullptr);
  if (authorities.empty()) {
    SSL_CTX_set_default_verify_paths(made.held_.get());
  } else if (SSL_CTX_load_verify_file(made.held_.get(), authorities.c_str()) != 1) {
    return invalid("cannot read certificates in PEM from ", authorities.native(), ": ",
                   last_fault());
  }
  return made;
}

ssl_ctx_st* tls_context::new_reference() const {
  SSL_CTX_up_ref(held_.get());
  return held_.get();
}

channel channel::accepting(int socket, const tls_context& as) {
  channel made(socket);
  ::fcntl(socket, F_SETFL, O_NONBLOCK);
  made.session_ = {SSL_new(as.held_.get()), SSL_free};
  SSL_set_fd(made.session_.get(), socket);
  SSL_set_accept_state(made.session_.get());
  return made;
}

channel channel::connecting(int socket, const tls_context& as, const std::string& host) {
  channel made = accepting(socket, as);
  SSL* session = made.session_.get();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) != 1) {
    SSL_set1_host(session, host.c_str());
    SSL_set_tlsext_host_name(session, host.c_str());
  }
  SSL_set_connect_state(session);
  return made;
}

result<channel::progress> channel::outcome(int count) const {
  const int fault = SSL_get_error(session_.get(), count);
  if (fault == SSL_ERROR_NONE) return progress{.bytes = static_cast<std::size_t>(count)};
  if (fault == SSL_ERROR_WANT_READ) return progress{.awaits = need::readable};
  if (fault == SSL_ERROR_WANT_WRITE) return progress{.awaits = need::writable};
  if (const long verdict = SSL_get_verify_result(session_.get()); verdict != X509_V_OK)
    return fail(
        errc::failed_precondition, "the server's certificate is not to be trusted (",
        X509_verify_cert_error_string(verdict),
        "); call it by a name that the certificate has, and set STET_CA_FILE to its authority's");
  if (fault != SSL_ERROR_SSL || SSL_is_init_finished(session_.get()) == 1) return broken();
  return fail(errc::failed_precondition, "TLS could not begin (", last_fault(),
              "); if the server has none, call it by http://");
}

result<channel::progress> channel::read(char* into, std::size_t room) {
  if (!session_) return plain_outcome(::recv(socket_, into, room, MSG_DONTWAIT), need::readable);
  ERR_clear_error();
  return outcome(SSL_read(session_.get(), into, at_most_an_int(room)));
}

result<channel::progress> channel::write(std::string_view bytes) {
  if (!session_)
    return plain_outcome(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT),
                         need::writable);
  ERR_clear_error();
  return outcome(SSL_write(session_.get(), bytes.data(), at_most_an_int(bytes.size())));
}

time_us channel::peer_expires() const {
  const X509* shown = session_ ? SSL_get0_peer_certificate(session_.get()) : nullptr;
  std::tm end{};
  if (shown == nullptr || ASN1_TIME_to_tm(X509_get0_notAfter(shown), &end) != 1) return 0;
  return time_us{::timegm(&end)} * 1'000'000;
}

}  // namespace stet::os
