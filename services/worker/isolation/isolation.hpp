#pragma once

#include "services/worker/attempt/task_context.hpp"

/// A task finds its own checkout by every path to the project, keeps what it installs to itself,
/// and reaches no other task's server.
namespace stet::worker {

/// Whether this process may give its commands mounts of their own. It tries once.
bool can_mount(const work_folder& work_dir);

/// Whether the folders among these paths of the source's folder need no copying.
bool can_lend_by_mounts(const task_context& task, const workspace::path_set& paths);

/// Whether a task with this plan gets its checkout in place of the source's folder.
bool can_isolate(const work_folder& work_dir, const v1::Checkout& plan);

/// Whether the worker's runs are its own user's. A shared worker would otherwise hand its files to
/// whoever names their folder as a source.
bool trusts_sources(const work_folder& work_dir);

/// Of these paths in the source's folder, those that the worker may lend to the task.
workspace::path_set lendable(const task_context& task, workspace::path_set paths);

/// Gives the command its mounts, its guard and any sandbox. It fails if the command's evidence
/// could be about another copy of the project.
result<command> isolate(command command, const task_context& task);

/// The same for a program that outlives its task. Its layers go in that folder, beside which it may
/// write, and start from what `setup` has installed.
result<command> isolate_lasting(command command, const task_context& task, const fs::path& layers);

}  // namespace stet::worker
