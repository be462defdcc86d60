#pragma once

#include <string>
#include <vector>

namespace stet::server {

/// What the flags of `stet serve` say of the world outside its home.
struct network_flags {
  std::string listen;
  std::string advertise;
  bool no_auth = false;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_ca;
  bool no_tls = false;
  std::string cluster_key;
  std::string oidc;
  std::vector<std::string> webhook_roots;
  std::string metrics;
  std::string otlp;
};

}  // namespace stet::server
