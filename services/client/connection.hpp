#pragma once

#include <string>

#include "os/latch.hpp"

namespace stet::client {

struct http_answer {
  int status = 0;
  std::string body;
};

/// Sends one HTTP request, whole as it is given, and reads its answer. It fails as `unavailable` if
/// the connection breaks, nothing comes for `patience`, or `abort` trips.
result<http_answer> exchange(int socket, std::string_view request, duration patience,
                             const os::latch* abort);

}  // namespace stet::client
