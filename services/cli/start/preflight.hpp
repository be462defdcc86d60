#pragma once

#include "formats/definition.hpp"
#include "services/cli/follow/follow.hpp"

/// Checks that are made on the caller's machine before a run starts.
namespace stet::cli {

/// Prints a warning for each of the first few things that `stet check` would find.
void warn_of_findings(const formats::loaded_workflow& loaded);

/// Calls `warn_of_findings`. If the caller will be the run's worker, it also fails, with a line for
/// each role, where an agent of the workflow or its children lacks its program or key.
status preflight(const client::client& api, const follow_options& options,
                 const formats::loaded_workflow& loaded);

}  // namespace stet::cli
