#include "services/server/network.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::server {
namespace {

using namespace std::chrono_literals;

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

status check_listening(const network_flags& given, const os::host_and_port& address, bool is_node) {
  const bool is_local = STET_TRY(os::is_loopback(address));
  if (!is_local && given.no_auth)
    return invalid(address.host,
                   " is not a loopback address, and a server without authentication listens on no "
                   "other; use 127.0.0.1, or leave out --no-auth");
  if (given.no_auth && !given.oidc.empty())
    return invalid("--no-auth lets everybody in; leave it out, or --oidc");
  if (!is_local && given.tls_cert.empty() && !given.no_tls)
    return invalid(
        "tokens would cross the network in the clear; give --tls-cert and --tls-key, or --no-tls "
        "where a mesh or a proxy encrypts");
  if (is_node && !given.no_auth && given.cluster_key.empty())
    return invalid(
        "the nodes of a cluster know each other by a secret; give each the same --cluster-key "
        "FILE, from `openssl rand -hex 32`");
  if (is_node && os::is_wildcard(address) && given.advertise.empty())
    return invalid("other nodes cannot call ", address.host,
                   "; give this one's URL with --advertise");
  if (!given.advertise.empty() &&
      (!is_http(given.advertise) || split(given.advertise, '/').size() != 3))
    return invalid("--advertise takes a URL with no path, such as https://stet-0.stet:7838");
  return {};
}

std::string url_of(const os::descriptor& socket, const os::host_and_port& address,
                   bool is_encrypted) {
  return cat(is_encrypted ? "https://" : "http://",
             os::spell({address.host, cat(os::port_of(socket.get()))}));
}

}  // namespace

result<exposure> expose(const network_flags& given, bool is_node) {
  exposure made;
  made.terms = {!given.no_auth, given.webhook_roots};
  for (const std::string& url : given.webhook_roots) {
    if (!is_http(url))
      return invalid("--webhook-allow takes a URL, such as https://hooks.example.com/stet");
  }
  if (!given.otlp.empty() && !is_http(given.otlp))
    return invalid("--otlp takes a collector's URL, such as http://localhost:4318");
  if (given.tls_cert.empty() != given.tls_key.empty())
    return invalid("--tls-cert and --tls-key go together; give both");
  if (given.listen.empty() && !cat(given.tls_cert, given.oidc, given.advertise).empty())
    return invalid("--tls-cert, --oidc and --advertise are for a port; name it with --listen");
  if (!given.tls_ca.empty()) {
    STET_TRY(os::tls_context::for_client(given.tls_ca));
    made.authorities = given.tls_ca;
  }
  if (!given.tls_cert.empty())
    made.tls = STET_TRY(renewed_certificate(given.tls_cert, given.tls_key));
  if (!given.cluster_key.empty()) made.cluster_key = STET_TRY(read_cluster_key(given.cluster_key));
  if (!given.listen.empty()) {
    const os::host_and_port address = STET_TRY(os::parse_host_and_port(given.listen));
    STET_TRY(check_listening(given, address, is_node));
    made.api = STET_TRY(os::listen_tcp(address));
    made.url = given.advertise.empty() ? url_of(made.api, address, !given.tls_cert.empty())
                                       : given.advertise;
  }
  if (!given.metrics.empty()) {
    const os::host_and_port address = STET_TRY(os::parse_host_and_port(given.metrics));
    made.monitor = STET_TRY(os::listen_tcp(address));
    made.monitor_url = url_of(made.monitor, address, false);
  }
  made.issuers = STET_TRY(api::issuers::load(given.oidc));
  return made;
}

}  // namespace stet::server
