#include <algorithm>

#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// One pass over some tasks. They are in the order of their needs, so one is enough.
class scheduler {
 public:
  scheduler(draft& to, const std::vector<const workflow::task*>& tasks)
      : to_(to), tasks_(tasks), visit_(to.run().visit()) {}

  graph_progress pass() {
    for (const workflow::task* task : tasks_) {
      const v1::TaskRow* row = row_of(task->name);
      if (row == nullptr) continue;
      if (is_fatal(*row)) return {.failed = row};
      note(*task, *row);
    }
    graph_progress progress{.joined = true};
    for (const workflow::task* task : tasks_) {
      const v1::TaskRow* row = row_of(task->name);
      if (row == nullptr ? is_free(*task) : backoff_is_over(*row)) {
        if (to_.is_full()) return {.cut_short = true};
        row == nullptr ? begin_task(to_, *task) : requeue(*task);
        if (to_.run().ended()) return {};
        row = row_of(task->name);
        if (is_fatal(*row)) return {.failed = row};
        note(*task, *row);
      }
      progress.joined = progress.joined && row != nullptr && !is_unfinished(*row);
    }
    return progress;
  }

 private:
  /// Null until the task has been queued or skipped in this visit. One that was cancelled for an
  /// error begins again, if an amendment has cured that.
  const v1::TaskRow* row_of(const std::string& name) const {
    const v1::TaskRow* row = to_.run().tasks.find(name);
    return row != nullptr && row->visit() == visit_ && row->status() != v1::TASK_STATUS_CANCELLED
               ? row
               : nullptr;
  }

  /// On the base a failure is a measurement like any other.
  bool is_fatal(const v1::TaskRow& row) const {
    return visit_ != 0 && !is_unfinished(row) && row.result().fatal();
  }

  bool backoff_is_over(const v1::TaskRow& row) const {
    return row.status() == v1::TASK_STATUS_RETRYING && row.abandoned().retry_us() <= to_.now();
  }

  void note(const workflow::task& task, const v1::TaskRow& row) {
    if (!is_unfinished(row)) return;
    editing_ = editing_ || task.role->edits;
    bound_ = bound_ || is_bound(task);
  }

  /// What a person says of it is about one subject, which must not change meanwhile.
  static bool is_bound(const workflow::task& task) {
    return !task.effect.empty() || task.role->is_person();
  }

  /// Editing tasks take turns, so that each starts from the subject that the last one left.
  bool is_free(const workflow::task& task) const {
    if (task.role->edits ? editing_ || bound_ : editing_ && is_bound(task)) return false;
    return std::ranges::all_of(task.needs, [&](const std::string& need) {
      const v1::TaskRow* row = row_of(need);
      if (row != nullptr) return !is_unfinished(*row);
      return visit_ == 0 && std::ranges::count(tasks_, need, &workflow::task::name) == 0;
    });
  }

  void requeue(const workflow::task& task) {
    v1::TaskRequeued requeued;
    requeued.set_task(task.name);
    to_.record(std::move(requeued));
  }

  draft& to_;
  const std::vector<const workflow::task*>& tasks_;
  std::uint32_t visit_;
  bool editing_ = false;
  bool bound_ = false;
};

/// Gives whether the task is to run. On the base, a condition on how the run has gone means
/// nothing, and only one on the input counts.
bool is_wanted(draft& to, const workflow::task& task) {
  if (!task.condition) return true;
  const auto reads_run = [](const expression::node* name) {
    return name->names.front() != "input";
  };
  if (to.run().measuring() &&
      std::ranges::any_of(expression::references(task.condition->root), reads_run))
    return true;
  const v1::Check wanted = to.check(*task.condition);
  const std::string condition = cat("its condition `", wanted.expression(), "` ");
  if (!wanted.error().empty()) {
    end_run(to, v1::OUTCOME_BLOCKED,
            cat("the task `", task.name, "` cannot begin: ", condition,
                "cannot be evaluated: ", wanted.error()));
  } else if (!wanted.holds()) {
    to.record(unrun(to, task, v1::TASK_STATUS_SKIPPED, condition + "is false"));
  }
  return wanted.holds();
}

/// The one subject on which all that a task gets was made.
std::string subject_of_gets(const state& run, const workflow::task& task) {
  std::string subject;
  for (const std::string& giver : task.gets) {
    const std::string& theirs = result_of(run, giver).artifacts_subject();
    if (!theirs.empty())
      subject = subject.empty() || subject == theirs ? theirs : std::string(other_subject);
  }
  return subject;
}

/// What a task would do, for whoever is to allow it.
std::string describe_work(const v1::Brief& brief) {
  std::vector<std::string> secrets;
  for (const v1::Brief::Secret& each : brief.secrets()) {
    if (each.variable().empty()) secrets.push_back(each.name());
  }
  return cat(brief.command().empty() ? "" : ", and would run: ", shell_line(brief),
             brief.input_json().empty() ? "" : "; its input is ", brief.input_json(),
             secrets.empty() ? "" : ", with the secrets ", join(secrets));
}

void enqueue(draft& to, const workflow::task& task, v1::Brief brief) {
  const bool in_doubt = to.run().tasks[task.name].in_doubt();
  const bool needs_leave = !task.effect.empty() && !to.run().place->effects_allowed();
  const bool held = in_doubt || needs_leave || task.role->is_person();
  v1::TaskQueued queued;
  queued.set_task(task.name);
  queued.set_visit(to.run().visit());
  queued.set_role(task.role->name);
  queued.set_queue(task.role->queue);
  queued.set_external(task.role->external);
  queued.set_held(held);
  queued.set_unrepeatable(task.is_unrepeatable());
  queued.mutable_capabilities()->Add(task.settings.capabilities.begin(),
                                     task.settings.capabilities.end());
  if (!task.gets.empty()) queued.set_gets_subject(subject_of_gets(to.run(), task));
  const v1::Brief shown = held ? brief : v1::Brief();
  if (to.packing().fits(brief.ByteSizeLong())) {
    *queued.mutable_brief() = std::move(brief);
  } else {
    *queued.mutable_brief_artifact() = to.packing().set_aside(brief.SerializeAsString());
  }
  to.record(std::move(queued));
  if (in_doubt) {
    ask_outcome(to, task, "it was cut off when it last ran" + describe_work(shown));
  } else if (needs_leave) {
    ask_about(
        to, task, v1::Question::KIND_EFFECT,
        cat("the task `", task.name, "` has the effect `", task.effect, "`", describe_work(shown)),
        shown);
  } else if (held) {
    ask_about(to, task, v1::Question::KIND_TASK,
              cat("the task `", task.name, "` is for `", task.role->name, "`"), shown);
  }
}

}  // namespace

v1::TaskFinished unrun(const draft& to, const workflow::task& task, v1::TaskStatus status,
                       const std::string& reason) {
  v1::TaskFinished finished;
  finished.set_task(task.name);
  finished.set_visit(to.run().visit());
  finished.set_status(status);
  finished.set_reason(clip(reason, 2000));
  finished.set_fatal(status == v1::TASK_STATUS_FAILED && !task.optional);
  return finished;
}

std::string why_gets_are_stale(const workflow::task& task) {
  return cat("`", task.name, "` gets files that were made on another subject; run `",
             join(task.gets, "` and `"), "` again after the last edit");
}

void begin_task(draft& to, const workflow::task& task) {
  if (!is_wanted(to, task)) return;
  const auto& gaps = to.run().origin->gaps();
  const std::uint64_t most = to.flow().limits.tasks;
  const std::string got = subject_of_gets(to.run(), task);
  if (const auto gap = std::ranges::find(gaps, task.name, &v1::Gap::task); gap != gaps.end()) {
    finish_for_lack(to, *gap);
  } else if (to.run().head->tasks() >= most) {
    end_run(to, v1::OUTCOME_EXHAUSTED,
            cat("the run has had its ", counted(most, "task"), " (`limits.tasks`)"));
  } else if (!task.effect.empty() && !got.empty() && got != to.subject().digest()) {
    to.record(unrun(to, task, v1::TASK_STATUS_FAILED, why_gets_are_stale(task)));
  } else if (result<v1::Brief> brief = render_brief(to, task)) {
    enqueue(to, task, *std::move(brief));
  } else {
    to.record(unrun(to, task, v1::TASK_STATUS_FAILED, brief.failure().message));
  }
}

graph_progress schedule_tasks(draft& to, const std::vector<const workflow::task*>& tasks) {
  return scheduler(to, tasks).pass();
}

}  // namespace stet::run
