#pragma once

#include <string>
#include <vector>

#include "os/latch.hpp"
#include "os/tls.hpp"

namespace stet::client {

struct http_answer {
  int status = 0;
  std::string body;
};

/// One kept connection to a server, for one thread. It is not on libcurl, as `os::http_client` is,
/// since that takes over twice the CPU for a small call, and every step of a run makes one.
class connection {
 public:
  connection() = default;
  /// `host` is for the header of that name, and `bytes` is the socket's channel.
  connection(os::descriptor socket, os::channel bytes, std::string host)
      : socket_(std::move(socket)), bytes_(std::move(bytes)), host_(std::move(host)) {}

  explicit operator bool() const { return static_cast<bool>(socket_); }
  /// When the certificate that the server has shown runs out, or zero.
  time_us certificate_expires() const { return bytes_.peer_expires(); }

  /// Sends one request and reads its answer. Each header is `name: value`. It fails as
  /// `unavailable` if the connection breaks, nothing moves for `patience`, or `abort` trips.
  result<http_answer> post(const std::string& path, const std::vector<std::string>& headers,
                           std::string_view body, duration patience, const os::latch* abort);

 private:
  os::descriptor socket_;
  os::channel bytes_;
  std::string host_;
};

}  // namespace stet::client
