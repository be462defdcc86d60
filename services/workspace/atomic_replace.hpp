#pragma once

#include <optional>

#include "core/subject/tree.hpp"
#include "os/files.hpp"

namespace stet::workspace {

/// Puts what is at `slot`, which may be nothing, in the place of `path`, if that still is what was
/// `expected` and no program is writing to it. Otherwise it changes nothing, and gives false. So
/// what somebody saves at the same moment is never overwritten. Both lie on one file system.
result<bool> replace_atomically(const fs::path& path, const std::optional<subject::entry>& expected,
                     const fs::path& staging);

}  // namespace stet::workspace
