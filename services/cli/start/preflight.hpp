#pragma once

#include "formats/definition.hpp"
#include "services/cli/follow/follow.hpp"

namespace stet::cli {

/// Warns of what `stet check` finds. If the caller will be the run's worker, it also fails, with a
/// line for each role, where an agent of the workflow or its children lacks its program or key.
status preflight(const client::client& api, const follow_options& options,
                 const formats::loaded_workflow& loaded);

/// Returns the search path or editable Python install, if this process's environment has one, by
/// which tests would import from `workspace` itself and so judge the user's files, not the
/// checkout's.
std::optional<std::string> find_import_leak(const fs::path& workspace);

}  // namespace stet::cli
