#include "base/text.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// One pass over a state's tasks. They are in the order of their needs, so one is enough.
class scheduler {
 public:
  explicit scheduler(draft& to) : to_(to), tasks_(to.here().tasks), visit_(to.run().visit()) {}

  graph_progress pass() {
    for (const workflow::task* task : tasks_) {
      const v1::TaskRow* row = row_of(task->name);
      if (row == nullptr) continue;
      if (is_fatal(*row)) return {.failed = row};
      editing_ = editing_ || (task->role->edits && is_unfinished(*row));
    }
    graph_progress progress{.joined = true};
    for (const workflow::task* task : tasks_) {
      const v1::TaskRow* row = row_of(task->name);
      if (row == nullptr ? is_free(*task) : backoff_is_over(*row)) {
        if (to_.is_full()) return {.cut_short = true};
        row == nullptr ? begin(*task) : requeue(*task);
        if (to_.run().ended()) return {};
        row = row_of(task->name);
        if (is_fatal(*row)) return {.failed = row};
      }
      progress.joined = progress.joined && row != nullptr && !is_unfinished(*row);
    }
    return progress;
  }

 private:
  /// Null until the task has been queued or skipped in this visit.
  const v1::TaskRow* row_of(const std::string& name) const {
    const v1::TaskRow* row = to_.run().tasks.find(name);
    return row != nullptr && row->visit() == visit_ ? row : nullptr;
  }

  static bool is_fatal(const v1::TaskRow& row) {
    return !is_unfinished(row) && row.result().fatal();
  }

  bool backoff_is_over(const v1::TaskRow& row) const {
    return row.status() == v1::TASK_STATUS_RETRYING && row.abandoned().retry_us() <= to_.now();
  }

  /// Editing tasks take turns, so that each starts from the subject that the last one left.
  bool is_free(const workflow::task& task) const {
    return !(task.role->edits && editing_) &&
           std::ranges::all_of(task.needs, [&](const std::string& need) {
             const v1::TaskRow* row = row_of(need);
             return row != nullptr && !is_unfinished(*row);
           });
  }

  void requeue(const workflow::task& task) {
    v1::TaskRequeued requeued;
    requeued.set_task(task.name);
    to_.record(std::move(requeued));
  }

  void finish_unrun(const workflow::task& task, v1::TaskStatus status, const std::string& reason) {
    v1::TaskFinished finished;
    finished.set_task(task.name);
    finished.set_visit(visit_);
    finished.set_status(status);
    finished.set_reason(clip(reason, 2000));
    finished.set_fatal(status == v1::TASK_STATUS_FAILED && !task.optional);
    to_.record(std::move(finished));
  }

  void begin(const workflow::task& task) {
    if (task.condition) {
      const v1::Check wanted = to_.check(*task.condition);
      const std::string condition = cat("its condition `", wanted.expression(), "` ");
      if (!wanted.error().empty()) {
        end_run(to_, v1::OUTCOME_BLOCKED,
                cat("the task `", task.name, "` cannot begin: ", condition,
                    "cannot be evaluated: ", wanted.error()));
        return;
      }
      if (!wanted.holds()) {
        finish_unrun(task, v1::TASK_STATUS_SKIPPED, condition + "is false");
        return;
      }
    }
    const std::uint64_t most = to_.flow().limits.tasks;
    if (to_.run().head->tasks() >= most) {
      end_run(to_, v1::OUTCOME_EXHAUSTED,
              cat("the run has had its ", counted(most, "task"), " (`limits.tasks`)"));
    } else if (result<v1::Brief> brief = render_brief(to_, task)) {
      enqueue(task, *std::move(brief));
    } else {
      finish_unrun(task, v1::TASK_STATUS_FAILED, brief.failure().message);
    }
  }

  void enqueue(const workflow::task& task, v1::Brief brief) {
    v1::TaskQueued queued;
    queued.set_task(task.name);
    queued.set_visit(visit_);
    queued.set_role(task.role->name);
    queued.set_queue(task.role->queue);
    queued.set_external(task.role->external);
    if (to_.packing().fits(brief.ByteSizeLong())) {
      *queued.mutable_brief() = std::move(brief);
    } else {
      *queued.mutable_brief_artifact() = to_.packing().set_aside(brief.SerializeAsString());
    }
    to_.record(std::move(queued));
    editing_ = editing_ || task.role->edits;
  }

  draft& to_;
  const std::vector<const workflow::task*>& tasks_;
  std::uint32_t visit_;
  bool editing_ = false;
};

}  // namespace

graph_progress schedule_tasks(draft& to) { return scheduler(to).pass(); }

}  // namespace stet::run
