#include "core/run/tasks/task_graph.hpp"

#include <algorithm>

#include "core/run/fleet/children.hpp"
#include "core/run/fleet/for_each.hpp"
#include "core/run/fleet/plans.hpp"
#include "core/run/tasks/queuing.hpp"

namespace stet::run {
namespace {

/// What a person says of it is about one subject, which must not change meanwhile.
bool is_bound(const workflow::task& task) { return !task.effect.empty() || task.role->is_person(); }

/// Null until the task has been queued or skipped in this visit. One that was cancelled for an
/// error begins again, if an amendment has cured that; so does one with another pairing to run.
const v1::TaskRow* begun_row(const transaction& txn, const std::string& name, std::uint32_t visit) {
  const v1::TaskRow* row = txn.run().tasks.find(name);
  if (row == nullptr || row->visit() != visit || row->status() == v1::TASK_STATUS_CANCELLED)
    return nullptr;
  const bool goes_on = row->status() == v1::TASK_STATUS_SUCCEEDED &&
                       txn.run().evidence.size() > 0 &&
                       next_pairing(txn.run(), txn.flow().task_for(name)) != nullptr;
  return goes_on ? nullptr : row;
}

/// On the base, in visit 0, a failure is a measurement like any other.
bool has_failed_fatally(const v1::TaskRow* row) {
  return row != nullptr && row->visit() != 0 && !is_unfinished(*row) && row->result().fatal();
}

bool is_free(const transaction& txn, const workflow::task& task,
             const std::vector<const workflow::task*>& tasks, std::uint32_t visit) {
  const auto is_met = [&](const std::string& need) {
    if (const v1::TaskRow* row = begun_row(txn, need, visit)) return !is_unfinished(*row);
    return visit == 0 && std::ranges::count(tasks, need, &workflow::task::name) == 0;
  };
  return std::ranges::all_of(task.needs, is_met) && is_turn_of(txn, task);
}

}  // namespace

bool is_turn_of(const transaction& txn, const workflow::task& task) {
  if (!task.edits && !is_bound(task)) return true;
  return std::ranges::none_of(txn.run().tasks, [&](const auto& row) {
    if (!is_unfinished(*row) || row->status() == v1::TASK_STATUS_JOINING) return false;
    const workflow::task& other = txn.flow().task_for(row->name());
    return other.edits || (task.edits && is_bound(other));
  });
}

bool advance_task(transaction& txn, const workflow::task& task, const std::string& name) {
  const v1::TaskRow& row = txn.run().tasks[name];
  if (awaits_child(row)) return advance_child(txn, name);
  if (row.status() == v1::TASK_STATUS_JOINING)
    return row.has_fan() ? advance_elements(txn, task) : advance_plan(txn, task);
  if (row.status() == v1::TASK_STATUS_RETRYING && row.abandoned().retry_us() <= txn.now()) {
    if (txn.is_full()) return false;
    v1::TaskRequeued requeued;
    requeued.set_task(name);
    txn.record(std::move(requeued));
  }
  return true;
}

v1::TaskFinished cancellation(const transaction& txn, const std::string& task) {
  return result_without_attempt(txn, task, v1::TASK_STATUS_CANCELLED, "");
}

graph_progress schedule_tasks(transaction& txn, const std::vector<const workflow::task*>& tasks) {
  const std::uint32_t visit = txn.run().visit();
  for (const workflow::task* task : tasks) {
    const v1::TaskRow* row = begun_row(txn, task->name, visit);
    if (has_failed_fatally(row)) return {.failed = row};
  }
  graph_progress progress{.joined = true};
  for (const workflow::task* task : tasks) {
    const v1::TaskRow* row = begun_row(txn, task->name, visit);
    if (row != nullptr && !is_unfinished(*row)) continue;
    if (row == nullptr && is_free(txn, *task, tasks, visit)) {
      if (txn.is_full()) return {.cut_short = true};
      begin_task(txn, *task, task->name);
    }
    if (!txn.run().ended() && !advance_task(txn, *task, task->name)) return {.cut_short = true};
    if (txn.run().ended()) return {};
    row = begun_row(txn, task->name, visit);
    if (has_failed_fatally(row)) return {.failed = row};
    const bool finished = row != nullptr && !is_unfinished(*row);
    // A join may have cancelled the work that an earlier task was waiting to take its turn after.
    if (finished && !progress.joined && (task->for_each || task->plans)) progress.again = true;
    progress.joined = progress.joined && finished;
  }
  return progress;
}

}  // namespace stet::run
