#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "os/process.hpp"
#include "os/socket.hpp"
#include "services/client/connection.hpp"
#include "services/protocol/home.hpp"

namespace stet::client {

/// As whom to call a server, and which authorities may have signed its certificate.
struct credentials {
  std::string token;
  /// It is read for each call, since a Kubernetes service account's token is renewed in place.
  fs::path token_file;
  std::string team;
  fs::path authorities;

  /// Reads, and writes, STET_TOKEN, STET_TOKEN_FILE, STET_TEAM and STET_CA_FILE.
  static result<credentials> in(const os::environment& env);
  void write_to(os::environment& env) const;
};

/// Which server to talk to, and as whom.
class endpoint {
 public:
  /// `url` is `unix:PATH`, or one `http://HOST:PORT` or `https://HOST:PORT`, or several with commas
  /// between, for the nodes of a cluster. With none it is the home's own server.
  static result<endpoint> make(const std::string& url, credentials caller, const limits& bounds);
  endpoint with_token(std::string token) const;
  /// A copy that calls as that team. An empty name changes nothing.
  endpoint for_team(const std::string& team) const;

  /// The home of a local server, or null.
  const home* local() const { return local_ ? &*local_ : nullptr; }

  /// A URL by which another process can reach it.
  const std::string& url() const { return url_; }
  /// The server's home, if it is reached by that home's socket.
  std::optional<home> server_home() const { return local_ ? local_ : home::of_socket(socket_); }
  /// A URL for a process that acts only by its token.
  std::string url_for_tasks() const;
  bool has_several() const { return addresses_.size() > 1; }
  const credentials& caller() const { return caller_; }
  const limits& bounds() const { return bounds_; }

  /// Says which node to call, and `pass_over` moves it on from one that has failed. All copies of
  /// an endpoint share it, so only one client has to find out that a node is down.
  using turn = std::size_t;
  turn current() const { return *turn_; }
  void pass_over(turn failed) const { turn_->compare_exchange_strong(failed, failed + 1); }

  /// The headers of a call: its type, the caller's token as it is now, and the team.
  result<std::vector<std::string>> headers(std::string_view content_type) const;

  /// Connects to a node. With `may_start`, it starts the local server if none is running.
  result<connection> connect(turn node, const os::latch* abort, bool may_start = true) const;

 private:
  std::optional<home> local_;
  fs::path socket_;
  std::vector<os::host_and_port> addresses_;
  std::shared_ptr<std::atomic<turn>> turn_ = std::make_shared<std::atomic<turn>>(0);
  std::string url_;
  credentials caller_;
  std::optional<os::tls_context> tls_;
  limits bounds_;
};

/// Connects to the home's server, waiting for one that is just starting or stopping. If none is
/// running it starts one or, unless it `may_start`, gives no descriptor.
result<os::descriptor> connect_locally(const home& server_home, bool may_start,
                                       const os::latch* abort);

}  // namespace stet::client
