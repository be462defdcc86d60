#pragma once

#include <string>

#include "os/latch.hpp"
#include "os/tls.hpp"

namespace stet::client {

struct http_answer {
  int status = 0;
  std::string body;
};

class connection {
 public:
  connection() = default;
  explicit connection(os::descriptor socket) : socket_(std::move(socket)), bytes_(socket_.get()) {}
  connection(os::descriptor socket, const os::tls_context& as, const std::string& host)
      : socket_(std::move(socket)), bytes_(os::channel::connecting(socket_.get(), as, host)) {}

  explicit operator bool() const { return static_cast<bool>(socket_); }
  const os::channel& bytes() const { return bytes_; }

  /// Sends one HTTP request, whole as it is given, and reads its answer. It fails as `unavailable`
  /// if the connection breaks, nothing comes for `patience`, or `abort` trips.
  result<http_answer> exchange(std::string_view request, duration patience, const os::latch* abort);

 private:
  os::descriptor socket_;
  os::channel bytes_;
};

}  // namespace stet::client
