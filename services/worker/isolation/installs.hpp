#pragma once

#include <set>

#include "os/process.hpp"

namespace stet::worker {

/// The folders in which the tools of this environment put what they install or build under its
/// name, so that one project's copy would take the place of another's. Caches that are keyed by
/// content are not among them. `checkout` has the project's files.
std::set<fs::path> find_install_folders(const os::environment& env, const fs::path& checkout);

/// Where tools keep their caches and logins: the hidden folders of HOME, with links followed, Go's,
/// and each folder that a variable names.
std::set<fs::path> tool_folders(const os::environment& env);

/// The paths in a lent folder that a task must make anew. Cargo's programs have no hash in their
/// names, so the user's would stand in for one that the subject no longer builds.
std::vector<std::string> find_stale_builds(const fs::path& folder);

/// The full path of HOME, and Cargo's target folder if a setting names one. Either may be empty.
fs::path home_in(const os::environment& env);
fs::path shared_cargo_target(const os::environment& env);

bool cargo_uses_sccache(const os::environment& env);

/// Whether a folder is a virtual or a conda environment.
bool is_python_environment(const fs::path& folder);

}  // namespace stet::worker
