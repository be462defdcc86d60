#pragma once

#include "formats/definition.hpp"
#include "services/cli/follow/follow.hpp"

namespace stet::cli {

/// Warns of what `stet check` finds. If the caller will be the run's worker, it also fails, with a
/// line for each role, where an agent of the workflow or its children lacks its program or key.
status preflight(const client::client& api, const follow_options& options,
                 const formats::loaded_workflow& loaded);

}  // namespace stet::cli
