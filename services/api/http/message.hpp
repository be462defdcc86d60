#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "base/result.hpp"

namespace stet::api {

/// Where a call came in: at the owner's socket, at the tasks' socket, over TCP, or at the port for
/// probes and metrics.
enum class listener_kind : std::uint8_t { owner, tasks, tcp, monitor };

class turn;

struct http_request {
  bool is_post = false;
  listener_kind listener = listener_kind::owner;
  std::string path;
  std::string host;
  std::string content_type;
  std::string content_encoding;
  std::string authorization;
  std::string team;
  /// From another node: its proof that it is one, and whom the log is to name as the caller.
  std::string node_token;
  std::string on_behalf_of;
  /// From a browser: the page that it comes from, and the console's session.
  std::string origin;
  std::string session;
  std::string body;
  /// Set if the caller hangs up before it is answered.
  std::shared_ptr<const std::atomic<bool>> gone;

  /// The request has waited for the node to catch up with the log.
  bool is_confirmed = false;
  /// The request has left the thread that serves the sockets.
  bool is_aside = false;
  /// Set once admission control has let the request in.
  std::shared_ptr<api::turn> turn;
};

inline constexpr const char* node_header = "stet-node";
inline constexpr const char* behalf_header = "stet-on-behalf-of";

struct http_response {
  int status = 200;
  std::string content_type;
  std::string body;
  /// Further header lines, each with its line break.
  std::string headers;
};

/// The answer that carries a Connect error. By default its status follows from its code.
http_response refusal(const error& failure, int http_status = 0);

}  // namespace stet::api
