#pragma once

#include "services/worker/attempt/task_context.hpp"

/// Bounds on a task's files that need no bubblewrap.
namespace stet::worker {

/// For a workspace with `confine`: the mounts, to come before all others, that leave the task its
/// checkout, temporary folders and `tool_folders` to write in.
std::vector<os::mount_step> plan_confinement(const command& command, const task_context& task);

/// Adds the cause and the mend to the transcript of a task that seems to have failed for that.
status explain_confinement(const task_context& task, capture& transcript);

/// For the common pool on a worker with no sandbox: keeps the command from all that other tasks
/// have written, and gives it a home and a temporary folder of its own.
status keep_from_other_teams(command& command, const task_context& task);

}  // namespace stet::worker
