#pragma once

#include <set>

#include "os/process.hpp"

namespace stet::worker {

/// The folders in which the tools of this environment put what they install or build under its
/// name, so that one project's copy would take the place of another's. Caches that are keyed by
/// content are not among them. `checkout` has the project's files.
std::set<fs::path> find_install_folders(const os::environment& env, const fs::path& checkout);

/// Whether a folder is a virtual or a conda environment.
bool is_python_environment(const fs::path& folder);

}  // namespace stet::worker
