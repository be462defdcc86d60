#pragma once

#include <cstdint>
#include <string_view>

/// The keeper stands between a worker and one command, and sees to it that none of the command's
/// processes outlives the command or the worker. It is a subreaper, so even a process that forks
/// twice and leaves its session stays its descendant; a parent-death signal alone would miss that.
namespace stet::worker::keeper {

inline constexpr std::string_view argument = "internal-keeper";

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

int run();

}  // namespace stet::worker::keeper
