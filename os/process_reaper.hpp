#pragma once

#include <cstdint>
#include <string_view>

#include "os/process.hpp"

/// The keeper stands between a worker and one command, and sees to it that none of the command's
/// processes outlives the command or the worker. It is a subreaper, so even a process that forks
/// twice and leaves its session stays its descendant; a parent-death signal alone would miss that.
namespace stet::os::keeper {

inline constexpr std::string_view argument = "internal-keeper";
/// What `ps` calls it.
inline constexpr const char* name = "stet-keeper";

/// Its descriptors after the command's own three.
enum descriptors : std::uint8_t {
  /// The command's environment, an empty string, and its arguments, each ending in a NUL.
  order = 3,
  /// A byte is a signal that asks the command to stop, with a moment to clean up. Its end means
  /// that the worker died.
  lifeline,
  /// It writes the command's process id, and its wait status once every process is gone.
  report,
  /// The worker's lock, which is thus held until the last of its processes is gone.
  lock,
};

/// What it reads from `order`.
std::string describe(const environment& env, const std::vector<std::string>& arguments);

/// With `in_terminal` the command gets the keeper's own terminal, which stays open, with what was
/// last on it, until the lifeline ends.
int run(bool in_terminal);

}  // namespace stet::os::keeper
