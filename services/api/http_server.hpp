#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "base/callback.hpp"
#include "base/units.hpp"
#include "os/files.hpp"

namespace stet::api {

/// On a call that one node has passed on to another.
inline constexpr const char* forwarded_header = "stet-forwarded";

/// Where a call came in: by the socket for the owner, by that for tasks, or over TCP.
enum class door : std::uint8_t { owner, tasks, tcp };

struct http_request {
  bool is_post = false;
  door through = door::owner;
  /// The body passed the limit and was not read.
  bool too_large = false;
  bool forwarded = false;
  std::string path;
  std::string host;
  std::string content_type;
  std::string content_encoding;
  std::string authorization;
  /// From a browser: the page that it comes from, and the console's session.
  std::string origin;
  std::string session;
  std::string body;
  /// Set if the caller hangs up before it is answered.
  std::shared_ptr<const std::atomic<bool>> gone;
};

struct http_response {
  int status = 200;
  std::string content_type;
  std::string body;
  /// Further lines of its head, each with its line break.
  const char* headers = "";
};

/// HTTP/1.1 on one thread, on which a waiting request costs only its memory. Beast is slow to
/// compile, so it stays behind this interface.
class http_server {
 public:
  /// Runs on the server's thread and must not block. It may answer later, from any thread, as long
  /// as the server has not been destroyed.
  using handler = std::function<void(const http_request&, callback<http_response>)>;

  /// A process for which this holds is taken to come by the tasks' door, whichever socket it uses.
  using task_test = std::function<bool(int process)>;

  http_server(std::uint64_t most_body_bytes, handler handle, task_test is_task);
  ~http_server();

  /// Takes over a socket that is listening.
  void serve(os::descriptor socket, door kind);

  /// How long no request has been open.
  duration idle_for() const;

 private:
  struct core;
  class session;
  class listener;

  std::unique_ptr<core> core_;
};

}  // namespace stet::api
