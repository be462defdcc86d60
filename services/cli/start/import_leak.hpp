#pragma once

#include <optional>
#include <string>

#include "os/files.hpp"

namespace stet::cli {

/// What in this process's environment would make tests import from `workspace` itself, and so judge
/// the user's files in place of the checkout's: a search path, or an editable Python install.
std::optional<std::string> find_leak(const fs::path& workspace);

}  // namespace stet::cli
