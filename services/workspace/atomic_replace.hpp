#pragma once

#include <optional>

#include "core/subject/tree.hpp"
#include "os/files.hpp"

namespace stet::workspace {

/// Puts the file at `staging`, or none, in the place of `path`, if that is still as `expected` and
/// no program is writing to it. Otherwise it changes nothing and returns false, so a save at the
/// same moment is never overwritten. Both paths lie on one file system.
result<bool> replace_atomically(const fs::path& path, const std::optional<subject::entry>& expected,
                                const fs::path& staging);

}  // namespace stet::workspace
