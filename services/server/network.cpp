#include "services/server/network.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::server {
namespace {

bool is_http(std::string_view url) {
  return (url.starts_with("http://") || url.starts_with("https://")) &&
         !split(url, '/').at(2).empty();
}

/// It reads the files again once a second at most, and keeps the old pair until the new one works.
result<api::http_server::tls_source> renewed_certificate(const fs::path& certificate,
                                                         const fs::path& key) {
  const auto mark = [=] {
    const result<std::string> shown = os::read_file(certificate, mib);
    return shown ? *shown : "";
  };
  return [=, current = STET_TRY(os::tls_context::for_server(certificate, key)), seen = mark(),
          next_look = time_us()]() mutable {
    if (os::now() < next_look) return current;
    next_look = later(os::now(), 1s);
    if (const std::string shown = mark(); shown != seen) {
      if (const result<os::tls_context> renewed = os::tls_context::for_server(certificate, key)) {
        current = *renewed;
        seen = shown;
        os::log("the TLS certificate has been renewed");
      }
    }
    return current;
  };
}

result<std::string> read_cluster_key(const std::string& file) {
  constexpr std::size_t least = 32;
  const result<std::string> text = os::read_file(file, 4 * kib);
  if (!text) return invalid(text.failure().message);
  if (trim(*text).size() < least)
    return invalid(file, " must hold a secret of ", least,
                   " bytes or more; make one with `openssl rand -hex 32`");
  return std::string(trim(*text));
}

status check_listening(const network_flags& flags, const os::host_and_port& address, bool is_node) {
  const bool is_local = STET_TRY(os::is_loopback(address));
  if (!is_local && flags.no_auth)
    return invalid(address.host,
                   " is not a loopback address, and a server without authentication listens on no "
                   "other; use 127.0.0.1, or leave out --no-auth");
  if (flags.no_auth && !flags.oidc.empty())
    return invalid("--no-auth lets everybody in; leave it out, or --oidc");
  if (!is_local && flags.tls_cert.empty() && !flags.no_tls)
    return invalid(
        "tokens would cross the network in the clear; give --tls-cert and --tls-key, or --no-tls "
        "where a mesh or a proxy encrypts");
  if (is_node && !flags.no_auth && flags.cluster_key.empty())
    return invalid(
        "the nodes of a cluster know each other by a secret; give each the same --cluster-key "
        "FILE, from `openssl rand -hex 32`");
  if (is_node && os::is_wildcard(address) && flags.advertise.empty())
    return invalid("other nodes cannot call ", address.host,
                   "; give this one's URL with --advertise");
  if (!flags.advertise.empty() &&
      (!is_http(flags.advertise) || split(flags.advertise, '/').size() != 3))
    return invalid("--advertise takes a URL with no path, such as https://stet-0.stet:7838");
  return {};
}

std::string url_of(const os::descriptor& socket, const os::host_and_port& address,
                   bool is_encrypted) {
  return cat(is_encrypted ? "https://" : "http://",
             os::spell({address.host, cat(os::port_of(socket.get()))}));
}

}  // namespace

result<network_setup> set_up_network(const network_flags& flags, bool is_node) {
  network_setup made;
  made.access = {!flags.no_auth, flags.webhook_roots};
  for (const std::string& url : flags.webhook_roots) {
    if (!is_http(url))
      return invalid("--webhook-allow takes a URL, such as https://hooks.example.com/stet");
  }
  if (!flags.otlp.empty() && !is_http(flags.otlp))
    return invalid("--otlp takes a collector's URL, such as http://localhost:4318");
  if (flags.tls_cert.empty() != flags.tls_key.empty())
    return invalid("--tls-cert and --tls-key go together; give both");
  if (flags.listen.empty() && !cat(flags.tls_cert, flags.oidc, flags.advertise).empty())
    return invalid("--tls-cert, --oidc and --advertise are for a port; name it with --listen");
  if (!flags.tls_ca.empty()) {
    STET_TRY(os::tls_context::for_client(flags.tls_ca));
    made.authorities = flags.tls_ca;
  }
  if (!flags.tls_cert.empty())
    made.tls = STET_TRY(renewed_certificate(flags.tls_cert, flags.tls_key));
  if (!flags.cluster_key.empty()) made.cluster_key = STET_TRY(read_cluster_key(flags.cluster_key));
  if (!flags.listen.empty()) {
    const os::host_and_port address = STET_TRY(os::parse_host_and_port(flags.listen));
    STET_TRY(check_listening(flags, address, is_node));
    made.api = STET_TRY(os::listen_tcp(address));
    made.url = flags.advertise.empty() ? url_of(made.api, address, !flags.tls_cert.empty())
                                       : flags.advertise;
  }
  if (!flags.metrics.empty()) {
    const os::host_and_port address = STET_TRY(os::parse_host_and_port(flags.metrics));
    made.monitor = STET_TRY(os::listen_tcp(address));
    made.monitor_url = url_of(made.monitor, address, false);
  }
  made.issuers = STET_TRY(api::issuers::load(flags.oidc));
  return made;
}

}  // namespace stet::server
