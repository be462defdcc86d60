#pragma once

#include "core/run/transaction.hpp"

/// The order of a state's tasks: `needs`, joins, and editing tasks one at a time
/// (docs/workflow.md).
namespace stet::run {

struct graph_progress {
  bool joined = false;
  /// A required task that has failed.
  const v1::TaskRow* failed = nullptr;
  /// The batch filled before every free task was queued.
  bool cut_short = false;
  /// The pass has freed a task that it had already gone by.
  bool again = false;
};
/// Begins the tasks that are free, in one pass: they are in the order of their needs.
graph_progress schedule_tasks(transaction& txn, const std::vector<const workflow::task*>& tasks);
/// Moves an unfinished task on, if there is cause. Gives false if the batch filled first.
bool advance_task(transaction& txn, const workflow::task& task, const std::string& name);
/// Whether the task may begin. Editing tasks take turns, and wait for those that a person is asked
/// about.
bool is_turn_of(const transaction& txn, const workflow::task& task);
v1::TaskFinished cancellation(const transaction& txn, const std::string& task);

}  // namespace stet::run
