#pragma once

#include <csignal>
#include <functional>

#include "base/text.hpp"
#include "os/latch.hpp"
#include "os/process_reaper.hpp"
#include "services/worker/process/capture.hpp"
#include "services/worker/secrets/mask.hpp"

namespace stet::worker {

struct command {
  std::vector<std::string> arguments;
  os::environment env;
  fs::path folder;
  std::string input;
  time_us deadline = 0;
  /// The worker's lock, for the keeper to hold.
  int lock = -1;
  os::process_reaper::isolation apart;
  bool is_setup = false;
  /// For a program that outlives its task: a folder for its layers, which lasts as long as it does.
  fs::path own_layers;
  /// Applied to all that the command prints.
  mask masked;
  /// Whether its first process reports a signal as a shell does, by exiting with 128 more.
  bool exits_for_signals = false;
  /// The signal that asks the command to stop.
  char stop_signal = SIGTERM;
  /// If set, turns each line of standard output into what the transcript shows for it.
  std::function<std::string(std::string_view line)> render;
};

/// The error for a task that this worker cannot run, through no fault of the task's.
template <class... Parts>
error unequipped(const Parts&... parts) {
  return fail(errc::unimplemented, parts...);
}

struct exit_report {
  v1::Ending ending = v1::ENDING_EXITED;
  int code = 0;
  std::string detail;
  /// A port that it was refused, since another task had a server there.
  int refused_port = 0;
};

/// Runs a command under a keeper, and returns once all of its processes are gone. Both streams go
/// into `transcript`, and standard output into `output` too, if that is given.
result<exit_report> run_command(const command& command, const os::latch& stop, capture& transcript,
                                capture* output);

}  // namespace stet::worker
