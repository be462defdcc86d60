#pragma once

#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {

/// Whether the task is in the common pool, on a worker that has a sandbox for it.
bool is_pooled(const task_context& task);
/// Whether nothing that it writes in the user's home reaches that, so an agent needs another.
bool has_own_home(const task_context& task);
/// Whether the task has a `sandbox` or `is_pooled`, or there are hidden folders.
bool needs_sandbox(const task_context& task);
/// Whether its sandbox lets nothing that it writes outside its checkout last.
bool has_read_only_root(const task_context& task);

/// The full paths of those that are folders, and lie in no earlier one.
std::set<fs::path> outermost_folders(const std::set<fs::path>& named);

/// The folders with Stet's data on this machine.
std::set<fs::path> stet_folders(const work_folder& work_dir);

/// What a task must be able to read, though it may lie in one of those.
std::vector<fs::path> paths_in_sight(const task_context& task);

/// Wraps a command in bubblewrap, if it `needs_sandbox`, and hands that the command's mounts.
/// The error says why that cannot work here.
result<command> apply_sandbox(command command, const task_context& task);

/// Whether this machine can keep hidden files from a command.
status check_can_hide();

}  // namespace stet::worker
