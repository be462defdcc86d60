#include <algorithm>

#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// What a person says of it is about one subject, which must not change meanwhile.
bool is_bound(const workflow::task& task) { return !task.effect.empty() || task.role->is_person(); }

/// One pass over some tasks. They are in the order of their needs, so one is enough.
class scheduler {
 public:
  scheduler(draft& to, const std::vector<const workflow::task*>& tasks)
      : to_(to), tasks_(tasks), visit_(to.run().visit()) {}

  graph_progress pass() {
    for (const workflow::task* task : tasks_) {
      const v1::TaskRow* row = row_of(task->name);
      if (row != nullptr && is_fatal(*row)) return {.failed = row};
    }
    graph_progress progress{.joined = true};
    for (const workflow::task* task : tasks_) {
      const v1::TaskRow* row = row_of(task->name);
      if (row != nullptr && !is_unfinished(*row)) continue;
      if (row == nullptr && is_free(*task)) {
        if (to_.is_full()) return {.cut_short = true};
        begin_task(to_, *task, task->name);
      }
      if (!to_.run().ended() && !tend(to_, *task, task->name)) return {.cut_short = true};
      if (to_.run().ended()) return {};
      row = row_of(task->name);
      if (row != nullptr && is_fatal(*row)) return {.failed = row};
      const bool finished = row != nullptr && !is_unfinished(*row);
      // A join may have cancelled the work that an earlier task was waiting to take its turn after.
      progress.again =
          progress.again || (finished && !progress.joined && (task->for_each || task->plans));
      progress.joined = progress.joined && finished;
    }
    return progress;
  }

 private:
  /// Null until the task has been queued or skipped in this visit. One that was cancelled for an
  /// error begins again, if an amendment has cured that; so does one with another pairing to run.
  const v1::TaskRow* row_of(const std::string& name) const {
    const v1::TaskRow* row = to_.run().tasks.find(name);
    if (row == nullptr || row->visit() != visit_ || row->status() == v1::TASK_STATUS_CANCELLED)
      return nullptr;
    const bool goes_on = row->status() == v1::TASK_STATUS_SUCCEEDED &&
                         next_pairing(to_.run(), to_.flow().task_for(name)) != nullptr;
    return goes_on ? nullptr : row;
  }

  /// On the base a failure is a measurement like any other.
  bool is_fatal(const v1::TaskRow& row) const {
    return visit_ != 0 && !is_unfinished(row) && row.result().fatal();
  }

  bool is_free(const workflow::task& task) const {
    const auto is_met = [&](const std::string& need) {
      const v1::TaskRow* row = row_of(need);
      if (row != nullptr) return !is_unfinished(*row);
      return visit_ == 0 && std::ranges::count(tasks_, need, &workflow::task::name) == 0;
    };
    return std::ranges::all_of(task.needs, is_met) && is_turn_of(to_, task);
  }

  draft& to_;
  const std::vector<const workflow::task*>& tasks_;
  std::uint32_t visit_;
};

}  // namespace

bool is_turn_of(const draft& to, const workflow::task& task) {
  if (!task.edits && !is_bound(task)) return true;
  return std::ranges::none_of(to.run().tasks, [&](const auto& row) {
    if (!is_unfinished(*row) || row->status() == v1::TASK_STATUS_JOINING) return false;
    const workflow::task& other = to.flow().task_for(row->name());
    return other.edits || (task.edits && is_bound(other));
  });
}

bool tend(draft& to, const workflow::task& task, const std::string& name) {
  const v1::TaskRow& row = to.run().tasks[name];
  if (awaits_child(row)) {
    const bool is_due = row.child().deadline_us() != 0 && row.child().deadline_us() <= to.now();
    if (!is_due && row.child().wanted() <= row.child().granted()) return true;
    if (to.is_full()) return false;
    tend_child(to, name);
  } else if (row.status() == v1::TASK_STATUS_JOINING) {
    return row.has_fan() ? tend_fan(to, task) : tend_plan(to, task);
  } else if (row.status() == v1::TASK_STATUS_RETRYING && row.abandoned().retry_us() <= to.now()) {
    if (to.is_full()) return false;
    v1::TaskRequeued requeued;
    requeued.set_task(name);
    to.record(std::move(requeued));
  }
  return true;
}

v1::TaskFinished cancellation(const draft& to, const std::string& task) {
  return unrun(to, task, v1::TASK_STATUS_CANCELLED, "");
}

graph_progress schedule_tasks(draft& to, const std::vector<const workflow::task*>& tasks) {
  return scheduler(to, tasks).pass();
}

}  // namespace stet::run
