#pragma once

#include <functional>

#include "base/callback.hpp"
#include "base/limits.hpp"
#include "os/tls.hpp"
#include "services/api/http/message.hpp"

namespace stet::api {

/// HTTP/1.1 by Asio and Beast, on one thread, where a waiting request costs only its memory. It
/// bounds the number of connections, the bytes of requests and answers that it holds, and the time
/// that either may take.
class http_server {
 public:
  /// Runs on the server's thread and must not block. It may answer later, from any thread.
  using handler = std::function<void(const http_request&, callback<http_response>)>;
  /// Whether a process belongs to a task. Its calls at the owner's socket then count as a task's.
  using task_test = std::function<bool(int process)>;
  /// Gives the certificate for each new connection, so that it can be renewed.
  using tls_source = std::function<os::tls_context()>;

  http_server(const limits& bounds, handler handle, task_test is_task);
  /// Waits half a second at most for open requests to be answered, and closes every connection.
  ~http_server();

  /// Takes over a socket that is listening.
  void serve(os::descriptor socket, listener_kind kind, tls_source tls = {});
  /// How long no request has been open.
  duration idle_for() const;

 private:
  class loop;
  std::shared_ptr<loop> loop_;
};

}  // namespace stet::api
