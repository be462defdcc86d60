#pragma once

#include "services/cli/arguments/worker_flags.hpp"
#include "services/cli/parser/syntax.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// The options of a command that follows a run, and may be its worker meanwhile.
struct follow_options : common_options, worker_options {
  bool detach = false;
  bool work = false;
  /// Set in the worker that `--detach` leaves behind.
  bool background = false;
};

void add_follow_flags(const syntax& command, follow_options& options);

enum class involvement : std::uint8_t {
  watch,
  /// Be the run's worker, from whenever no other process on this machine is.
  work,
};

/// Returns `work` on the local server or with `--work`, and otherwise `watch`.
involvement involvement_of(const client::client& api, const follow_options& options);

/// Shows a run live from the event after `after_sequence`, and returns it once it has ended.
/// Ctrl-C stops the work and is an error that says how to carry on.
result<v1::Run> follow(const client::endpoint& server, const follow_options& options,
                       const v1::Run& run, std::uint64_t after_sequence, involvement mode);

int exit_code_of(v1::Outcome outcome);

/// Leaves a process that is the run's worker until the run ends.
status spawn_background_worker(const follow_options& options, const std::string& run);

/// Follows a run, prints how it ended and returns the exit code of its outcome. With `--detach` it
/// returns 0 at once, and leaves any work to a process in the background.
result<int> follow_or_detach(client::client& api, const follow_options& options, const v1::Run& run,
                             std::uint64_t after_sequence, involvement mode);

}  // namespace stet::cli
