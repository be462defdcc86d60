#pragma once

#include <optional>
#include <string>

#include "os/files.hpp"

namespace stet::cli {

/// Returns the search path or editable Python install, if this process's environment has one, by
/// which tests would import from `workspace` itself and so judge the user's files, not the
/// checkout's.
std::optional<std::string> find_import_leak(const fs::path& workspace);

}  // namespace stet::cli
