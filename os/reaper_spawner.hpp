#pragma once

#include <string_view>
#include <vector>

#include "os/files.hpp"

/// Forks process reapers from one helper process. Starting the whole program for each would cost
/// many times what a small command does, and a worker has threads, so it cannot fork them itself.
namespace stet::os::reaper_spawner {

/// The first argument that makes `stet` the helper.
inline constexpr std::string_view argument = "internal-spawner";

/// Starts a reaper in `folder`, with these descriptors as its first; -1 is /dev/null. It is no
/// child of the caller, who learns of its end from its `report`. Safe to call from any thread.
status start(const fs::path& folder, std::vector<int> descriptors);

/// The helper's `main`. It ends with the process that started it.
int run();

}  // namespace stet::os::reaper_spawner
