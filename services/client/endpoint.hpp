#pragma once

#include <optional>
#include <string>

#include "base/limits.hpp"
#include "os/latch.hpp"
#include "os/socket.hpp"
#include "services/protocol/home.hpp"

namespace stet::client {

/// Which server to talk to, and as whom.
class endpoint {
 public:
  /// `url` is `http://HOST:PORT` or `unix:PATH`. With none it is the home's own server.
  static result<endpoint> make(const std::string& url, std::string token, const limits& bounds);

  /// The home of a local server, or null.
  const home* local() const { return local_ ? &*local_ : nullptr; }

  /// A URL by which another process can reach it.
  const std::string& url() const { return url_; }
  std::string host_header() const;
  const std::string& token() const { return token_; }
  const limits& bounds() const { return bounds_; }

  /// Starts the local server if none is running.
  result<os::descriptor> connect(const os::latch* abort) const;

 private:
  std::optional<home> local_;
  fs::path socket_;
  os::host_and_port address_;
  std::string url_;
  std::string token_;
  limits bounds_;
};

/// Connects to the home's server, waiting for one that is just starting or stopping. If none is
/// running it starts one or, unless it `may_start`, gives no descriptor.
result<os::descriptor> connect_locally(const home& at, bool may_start, const os::latch* abort);

}  // namespace stet::client
