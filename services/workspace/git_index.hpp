#pragma once

#include "services/workspace/scan.hpp"

namespace stet::workspace {

/// A git index of version 2, with the times that its files have now. Their paths in `files` start
/// with `prefix`. Git itself would first read each file whose time has changed.
std::string with_present_times(std::string index, bool uses_sha256,
                               const by_path<known_file>& files, const std::string& prefix);

}  // namespace stet::workspace
