#pragma once

#include "os/socket.hpp"
#include "services/api/auth/issuers.hpp"
#include "services/api/call_context.hpp"
#include "services/api/http/server.hpp"
#include "services/server/flags.hpp"

namespace stet::server {

/// How a server can be reached from outside its home, and whom it trusts.
struct network_setup {
  /// The sockets of `--listen` and `--metrics`. Each is listening, if it was asked for.
  os::descriptor api;
  os::descriptor monitor;
  api::http_server::tls_source tls;
  /// The URL by which clients and other nodes reach the server; empty with no `api`.
  std::string url;
  std::string monitor_url;
  fs::path authorities;
  std::string cluster_key;
  api::access_settings access;
  std::unique_ptr<api::issuers> issuers;
};

/// Opens the ports. It refuses flags that would leave the server open to more than was asked for.
result<network_setup> set_up_network(const network_flags& flags, bool is_node);

}  // namespace stet::server
