#include "services/mcp/server.hpp"

#include <unistd.h>

#include <list>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "core/value/json.hpp"
#include "services/protocol/version.hpp"

namespace stet::mcp {
namespace {

/// The newest first.
const std::vector<std::string> versions = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr std::size_t most_calls = 32;

enum rpc_error : std::int16_t {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  too_busy = -32000,
};

value initialize_result(const value& params) {
  const std::string wanted = to_text(params["protocolVersion"]);
  return value::map{
      {"protocolVersion", std::ranges::count(versions, wanted) > 0 ? wanted : versions.front()},
      {"capabilities", value::map{{"tools", value::map()}}},
      {"serverInfo", value::map{{"name", "stet"}, {"version", version()}}}};
}

class rpc_server {
 public:
  rpc_server(tool_set tools, std::function<void(const value&)> write)
      : tools_(std::move(tools)), write_(std::move(write)) {}

  /// What has been asked is still answered, but nothing is waited for.
  ~rpc_server() {
    for (call& each : calls_) each.abandoned.trip();
  }

  void take(std::string_view line) {
    if (trim(line).empty()) return;
    const result<value> message = parse_json(line);
    message ? dispatch(*message)
            : refuse({}, parse_error, "that is not JSON: " + message.failure().message);
  }

  void refuse(const value& id, rpc_error code, const std::string& message) {
    send(id, "error", value::map{{"code", int(code)}, {"message", valid_utf8(message)}});
  }

 private:
  struct call {
    value id;
    os::latch abandoned;
    std::atomic<bool> cancelled = false;
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  void send(const value& id, const char* kind, const value& body) {
    const std::lock_guard lock(output_);
    write_(value::map{{"jsonrpc", "2.0"}, {"id", id}, {kind, body}});
  }

  void dispatch(const value& message) {
    const value& id = message["id"];
    const std::string method = to_text(message["method"]);
    if (message["method"].string() == nullptr) {
      refuse(id, invalid_request, "send one request a line, as an object with a `method`");
    } else if (id.is_null()) {
      if (method == "notifications/cancelled") cancel(message["params"]["requestId"]);
    } else if (method == "initialize") {
      send(id, "result", initialize_result(message["params"]));
    } else if (method == "ping") {
      send(id, "result", value::map());
    } else if (method == "tools/list") {
      send(id, "result", value::map{{"tools", tools_.describe()}});
    } else if (method == "tools/call") {
      start_call(id, message["params"]);
    } else {
      refuse(id, method_not_found,
             cat("there is no method `", clip(method, 100), "`; this server has only tools"));
    }
  }

  /// On a thread of its own, so that a long wait holds up nothing else.
  void start_call(const value& id, const value& params) {
    calls_.remove_if([](const call& each) { return each.done.load(); });
    const value* tool = tools_.find(params["name"]);
    if (tool == nullptr) {
      refuse(id, invalid_params,
             cat("there is no tool ", show(params["name"]), " here; `tools/list` shows them"));
    } else if (calls_.size() >= most_calls) {
      refuse(id, too_busy, cat(most_calls, " calls are under way; wait for one"));
    } else {
      call& made = calls_.emplace_back();
      made.id = id;
      made.thread = std::jthread([this, tool, params, &made] {
        const value output = tools_.call(*tool, params["arguments"], made.abandoned);
        if (!made.cancelled) send(made.id, "result", output);
        made.done = true;
      });
    }
  }

  void cancel(const value& id) {
    for (call& each : calls_) {
      if (each.id != id) continue;
      each.cancelled = true;
      each.abandoned.trip();
    }
  }

  const tool_set tools_;
  const std::function<void(const value&)> write_;
  std::mutex output_;
  std::list<call> calls_;
};

}  // namespace

void serve_stdio(tool_set tools, std::uint64_t longest, std::function<void(const value&)> write) {
  rpc_server server(std::move(tools), std::move(write));
  std::string line;
  std::string chunk(64 * kib, '\0');
  const auto end_line = [&] {
    line.size() > longest
        ? server.refuse({}, invalid_request, over_limit("the request", "message", longest).message)
        : server.take(line);
    line.clear();
  };
  for (ssize_t count = 0; (count = ::read(STDIN_FILENO, chunk.data(), chunk.size())) > 0;) {
    bool is_first = true;
    for (const std::string_view piece : split({chunk.data(), std::size_t(count)}, '\n')) {
      if (!std::exchange(is_first, false)) end_line();
      if (line.size() <= longest) line += piece;
    }
  }
  end_line();
}

}  // namespace stet::mcp
