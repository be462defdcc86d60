#pragma once

#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {

/// Whether the task has a `sandbox`, or there are hidden folders.
bool needs_sandbox(const task_context& task);
/// Whether its sandbox lets nothing that it writes outside its checkout last.
bool has_read_only_root(const task_context& task);

/// The folders with Stet's data on this machine.
std::set<fs::path> stet_folders(const work_folder& work_dir);

/// Wraps a command in bubblewrap, if it `needs_sandbox`, and hands that the command's mounts.
/// The error says why that cannot work here.
result<command> apply_sandbox(command command, const task_context& task);

/// Whether this machine can keep hidden files from a command.
status check_can_hide();

}  // namespace stet::worker
