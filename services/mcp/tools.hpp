#pragma once

#include "core/value/value.hpp"
#include "os/latch.hpp"
#include "services/cli/arguments/common_options.hpp"

namespace stet::cli {

/// The tools of mcp_tools.yaml. Each runs a command of this program with the caller's own token,
/// so it can do no more than the caller could in a shell. Any thread may call it.
class mcp_tools {
 public:
  static result<mcp_tools> load(const options& given);

  /// As `tools/list` gives them.
  value::list describe() const;

  /// Null if there is no such tool.
  const value* find(const value& name) const;

  /// The result of `tools/call`, which tells of a failure too. `abandoned` ends a wait.
  value call(const value& tool, const value& arguments, const os::latch& abandoned) const;

 private:
  explicit mcp_tools(const options& given) : given_(&given) {}

  value schema_of(const value& tool) const;
  result<value> carry_out(const value& tool, const value& arguments,
                          const os::latch& abandoned) const;

  const options* given_;
  value::list tools_;
  /// Inside a task.
  std::string own_run_;
};

}  // namespace stet::cli
