#pragma once

#include <cstdint>
#include <string_view>

#include "os/landlock.hpp"
#include "os/mounts.hpp"
#include "os/port_guard.hpp"
#include "os/process.hpp"

/// The process reaper stands between a worker and one command, and sees to it that none of the
/// command's processes outlives the command or the worker. It is a subreaper, so even a process
/// that forks twice and leaves its session stays its descendant; a parent-death signal alone would
/// miss that. Messages and the manual call it the keeper.
namespace stet::os::process_reaper {

/// The first argument that makes `stet` a reaper in a terminal. Others come from `reaper_spawner`.
inline constexpr std::string_view argument = "internal-keeper";
/// What `ps` calls a reaper.
inline constexpr const char* name = "stet-keeper";

/// The reaper's descriptors after the command's own three.
enum descriptors : std::uint8_t {
  /// What `describe` gives.
  order = 3,
  /// A byte is a signal that asks the command to stop, with a moment to clean up. Its end means
  /// that the worker died.
  lifeline,
  /// The reaper writes lines: the command's process id, and its wait status once every process is
  /// gone. If there is either, a port that it was refused and why it could not be isolated follow.
  report,
  /// The worker's lock, which is thus held until the last of its processes is gone.
  lock,
};

/// What stands between a command and the rest of the machine.
struct isolation {
  std::vector<mount_step> mounts;
  port_guard::rules ports;
  landlock::rules files;
  /// Where the reaper leaves a `file_trace` of the command, if it can make one.
  fs::path trace;
};

/// The bytes that a reaper reads from the descriptor `order`. With no arguments, it only finds out
/// whether the mounts can be made.
std::string describe(const environment& env, const std::vector<std::string>& arguments,
                     const isolation& apart = {});

/// The isolation that `describe` was given; nothing if the bytes are damaged.
std::optional<isolation> isolation_in(std::string_view described);

/// A reaper's `main`. With `in_terminal` the command gets the reaper's own terminal, which stays
/// open, with what was last on it, until the lifeline ends.
int run(bool in_terminal);

}  // namespace stet::os::process_reaper
