#pragma once

#include <functional>

#include "core/value/value.hpp"
#include "os/latch.hpp"
#include "services/client/endpoint.hpp"

namespace stet::mcp {

/// The Stet server that the tools call.
struct upstream {
  /// The values of `--server` and `--team`, which each tool's command inherits; empty if not given.
  std::string url;
  std::string team;
  /// Called for each wait, since an agent's token changes with its task. Any thread may call it.
  std::function<result<client::endpoint>()> endpoint;
};

/// The tools of tools.yaml. Each runs a command of this program with the caller's own token,
/// so it can do no more than the caller could in a shell. Any thread may call it.
class tool_set {
 public:
  static result<tool_set> load(upstream stet_server);

  /// Returns the tools as `tools/list` gives them.
  value::list describe() const;

  /// Returns the tool, which this set owns, or null if there is none of that name.
  const value* find(const value& name) const;

  /// Returns the result of `tools/call`, with `isError` if the tool fails. A tool that waits for a
  /// run stops waiting once `abandoned` trips.
  value call(const value& tool, const value& arguments, const os::latch& abandoned) const;

 private:
  explicit tool_set(upstream stet_server) : upstream_(std::move(stet_server)) {}

  value schema_of(const value& tool) const;
  result<value> carry_out(const value& tool, const value& arguments,
                          const os::latch& abandoned) const;

  upstream upstream_;
  value::list tools_;
  /// The run of the task that this process is part of; empty outside a task.
  std::string own_run_;
};

}  // namespace stet::mcp
