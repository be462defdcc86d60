#pragma once

#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {

/// Wraps a command in bubblewrap, if the task has a `sandbox` or there are hidden folders. The
/// error says why that cannot work here.
result<command> apply_sandbox(command command, const task_context& task);

/// Whether this machine can keep hidden files from a command.
status check_can_hide();

}  // namespace stet::worker
