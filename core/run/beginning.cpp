// How a task begins once it is free: queued, held for a person, or ended with no attempt.

#include <algorithm>

#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/capabilities.hpp"
#include "core/run/doubts.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// Gives whether the task is to run. On the base, a condition on how the run has gone means
/// nothing, and only one on the input counts.
bool is_wanted(draft& to, const workflow::task& task, const std::string& name) {
  if (!task.condition) return true;
  bool reads_element = false;
  bool reads_run = false;
  for (const expression::node* read : expression::references(task.condition->root)) {
    const std::string& root = read->names.front();
    (root == "item" || root == "index" ? reads_element : reads_run) |= root != "input";
  }
  if ((to.run().measuring() && reads_run) || reads_element != to.element.has_value()) return true;
  const v1::Check wanted = to.check(*task.condition);
  const std::string condition = cat("its condition `", wanted.expression(), "` ");
  if (!wanted.error().empty()) {
    end_run(to, v1::OUTCOME_BLOCKED,
            cat("the task `", name, "` cannot begin: ", condition,
                "cannot be evaluated: ", wanted.error()));
  } else if (!wanted.holds()) {
    to.record(unrun(to, name, v1::TASK_STATUS_SKIPPED, condition + "is false"));
  }
  return wanted.holds();
}

/// The one subject on which all that a task gets was made.
std::string subject_of_gets(const state& run, const workflow::task& task) {
  std::string subject;
  for (const std::string& giver : task.gets)
    subject = common_subject(subject, result_of(run, giver).artifacts_subject());
  return subject;
}

/// What a task would do, for whoever is to allow it.
std::string describe_work(const draft& to, const v1::Brief& brief) {
  if (to.cuts_quotes()) return "";
  std::vector<std::string> secrets;
  for (const v1::Brief::Secret& each : brief.secrets()) {
    if (each.variable().empty()) secrets.push_back(each.name());
  }
  return cat(brief.command().empty() ? "" : ", and would run: ", shell_line(brief),
             brief.input_json().empty() ? "" : "; its input is ", brief.input_json(),
             secrets.empty() ? "" : ", with the secrets ", join(secrets));
}

void ask_leave(draft& to, const std::string& name, const v1::Brief& brief) {
  ask_about(to, name, v1::Question::KIND_EFFECT,
            cat("the task `", name, "` has the effect `", to.flow().task_for(name).effect, "`",
                describe_work(to, brief)),
            brief);
}

/// A fork's tasks have other keys, so not even an idempotent effect can be told from its repeat.
bool was_cut_off_by_fork(const state& run, const v1::TaskRow& row) {
  const bool has_result = row.result().visit() == row.visit() && row.result().has_end();
  return row.visit() == run.visit() && row.started_us() != 0 &&
         row.started_us() < run.head->started_us() && !has_result;
}

/// Some of a fan's elements had succeeded, and it has begun again from the first.
bool was_redone_by_fork(const state& run, const v1::TaskRow& whole) {
  return run.origin->has_fork() && whole.result().visit() == run.visit() &&
         whole.result().fan().succeeded() > 0;
}

void enqueue(draft& to, const workflow::task& task, const std::string& name, v1::Brief brief) {
  const bool is_doubted = task.is_unrepeatable() && doubt_about(to.run(), task.name) != nullptr;
  const bool in_doubt =
      is_doubted || to.run().tasks[name].in_doubt() || to.run().tasks[task.name].in_doubt() ||
      (!task.effect.empty() &&
       (was_cut_off_by_fork(to.run(), to.run().tasks[name]) ||
        (task.for_each && was_redone_by_fork(to.run(), to.run().tasks[task.name]))));
  const bool awaits_leave = needs_leave(to.run(), task) && !to.run().place->effects_allowed();
  const bool held = in_doubt || awaits_leave || task.role->is_person();
  const v1::Brief shown = held ? brief : v1::Brief();
  v1::TaskQueued queued = describe_queuing(to, task, name, std::move(brief));
  queued.set_held(held);
  to.record(std::move(queued));
  if (in_doubt) {
    ask_outcome(to, name,
                cat(task.for_each ? "an element of its task" : "it",
                    is_doubted ? " may have begun in an earlier run of this workflow"
                    : to.run().origin->has_fork() ? " had begun before the fork"
                                                  : " was cut off when it last ran",
                    describe_work(to, shown)));
  } else if (awaits_leave) {
    ask_leave(to, name, shown);
  } else if (held) {
    ask_about(to, name, v1::Question::KIND_TASK,
              cat("the task `", name, "` is for `", task.role->name, "`"), shown);
  }
}

void begin_work(draft& to, const workflow::task& task, const std::string& name) {
  const std::string got = subject_of_gets(to.run(), task);
  if (!task.child.empty()) {
    begin_child(to, task, name);
  } else if (!task.effect.empty() && !got.empty() && got != to.subject().digest()) {
    to.record(unrun(to, name, v1::TASK_STATUS_FAILED, why_gets_are_stale(task)));
  } else if (result<v1::Brief> brief = render_brief(to, task)) {
    enqueue(to, task, name, *std::move(brief));
  } else {
    to.record(unrun(to, name, v1::TASK_STATUS_FAILED, brief.failure().message));
  }
}

}  // namespace

v1::TaskQueued describe_queuing(draft& to, const workflow::task& task, const std::string& name,
                                v1::Brief brief) {
  v1::TaskQueued queued;
  queued.set_task(name);
  queued.set_visit(to.run().visit());
  queued.set_role(task.role->name);
  queued.set_queue(task.role->queue);
  queued.set_external(task.role->external);
  queued.set_unrepeatable(task.is_unrepeatable());
  if (const v1::Pairing* next = next_pairing(to.run(), task)) *queued.mutable_pairing() = *next;
  queued.mutable_capabilities()->Add(task.settings.capabilities.begin(),
                                     task.settings.capabilities.end());
  if (!to.flow().hidden.empty()) queued.add_capabilities(hiding_capability);
  if (!task.gets.empty()) queued.set_gets_subject(subject_of_gets(to.run(), task));
  if (to.packing().fits(brief.ByteSizeLong())) {
    *queued.mutable_brief() = std::move(brief);
  } else {
    *queued.mutable_brief_artifact() = to.packing().set_aside(brief.SerializeAsString());
  }
  return queued;
}

void hold_again(draft& to, const std::string& task) {
  v1::TaskQueued queued = to.run().tasks[task].queued();
  v1::Brief brief = queued.brief();
  if (const std::string* stored =
          queued.has_brief_artifact() ? to.fetch(queued.brief_artifact().digest()) : nullptr)
    brief.ParseFromString(*stored);
  queued.set_held(true);
  to.record(std::move(queued));
  ask_leave(to, task, brief);
}

v1::TaskFinished unrun(const draft& to, const std::string& task, v1::TaskStatus status,
                       const std::string& reason) {
  v1::TaskFinished finished;
  finished.set_task(task);
  finished.set_visit(to.run().visit());
  finished.set_status(status);
  finished.set_reason(clip(reason, 2000));
  finished.set_fatal(status == v1::TASK_STATUS_FAILED && !to.flow().task_for(task).optional);
  return finished;
}

std::string why_gets_are_stale(const workflow::task& task) {
  return cat("`", task.name, "` gets files that were made on another subject; run `",
             join(task.gets, "` and `"), "` again after the last edit");
}

void begin_task(draft& to, const workflow::task& task, const std::string& name) {
  if (!is_wanted(to, task, name)) return;
  const auto& gaps = to.run().origin->gaps();
  if (const auto gap = std::ranges::find(gaps, name, &v1::Gap::task); gap != gaps.end()) {
    finish_for_lack(to, *gap);
  } else if (task.for_each && !to.element) {
    begin_fan(to, task);
  } else if ((!task.has_effects_below || !has_unstopped_child(to.run())) && make_room(to, 1)) {
    to.briefing = &task;
    begin_work(to, task, name);
    to.briefing = nullptr;
  }
}

}  // namespace stet::run
