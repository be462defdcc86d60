#include "core/run/tasks/queuing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/fleet/budget.hpp"
#include "core/run/fleet/children.hpp"
#include "core/run/fleet/for_each.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/proof/verification.hpp"
#include "core/run/tasks/brief.hpp"
#include "core/run/tasks/capabilities.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"
#include "core/run/terms.hpp"

namespace stet::run {
namespace {

/// Gives whether the task is to run. On the base, a condition on how the run has gone means
/// nothing, and only one on the input counts.
bool is_wanted(transaction& txn, const workflow::task& task, const std::string& name) {
  if (!task.condition) return true;
  bool reads_element = false;
  bool reads_run = false;
  for (const expression::node* read : expression::references(task.condition->root)) {
    const std::string& root = read->names.front();
    (root == "item" || root == "index" ? reads_element : reads_run) |= root != "input";
  }
  if ((txn.run().measuring() && reads_run) || reads_element != txn.element.has_value()) return true;
  const v1::Check wanted = txn.check(*task.condition);
  const std::string condition = cat("its condition `", wanted.expression(), "` ");
  if (!wanted.error().empty()) {
    end_run(txn, v1::OUTCOME_BLOCKED,
            cat("the task `", name, "` cannot begin: ", condition,
                "cannot be evaluated: ", wanted.error()));
  } else if (!wanted.holds()) {
    txn.record(result_without_attempt(txn, name, v1::TASK_STATUS_SKIPPED, condition + "is false"));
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
std::string describe_work(const transaction& txn, const v1::Brief& brief) {
  if (txn.cuts_quotes()) return "";
  std::vector<std::string> secrets;
  for (const v1::Brief::Secret& each : brief.secrets()) {
    if (each.variable().empty()) secrets.push_back(each.name());
  }
  return cat(brief.command().empty() ? "" : ", and would run: ", shell_line(brief),
             brief.input_json().empty() ? "" : "; its input is ", brief.input_json(),
             secrets.empty() ? "" : ", with the secrets ", join(secrets));
}

void ask_permission(transaction& txn, const std::string& name, const v1::Brief& brief) {
  ask_about(txn, name, v1::Question::KIND_EFFECT,
            cat("the task `", name, "` has the effect `", txn.flow().task_for(name).effect, "`",
                describe_work(txn, brief)),
            brief);
}

/// A fork's tasks have other keys, so not even an idempotent effect can be told from its repeat.
bool was_cut_off_by_fork(const state& run, const v1::TaskRow& row) {
  const bool has_result = row.result().visit() == row.visit() && row.result().has_end();
  return row.visit() == run.visit() && row.started_us() != 0 &&
         row.started_us() < run.head->started_us() && !has_result;
}

/// Whether some of a task's elements had succeeded, and a fork has begun again from the first.
bool was_redone_by_fork(const state& run, const v1::TaskRow& whole) {
  return run.origin->has_fork() && whole.result().visit() == run.visit() &&
         whole.result().fan().succeeded() > 0;
}

void enqueue(transaction& txn, const workflow::task& task, const std::string& name,
             v1::Brief brief) {
  const bool is_doubted = task.is_unrepeatable() && doubt_about(txn.run(), task.name) != nullptr;
  const bool in_doubt =
      is_doubted || txn.run().tasks[name].in_doubt() || txn.run().tasks[task.name].in_doubt() ||
      (!task.effect.empty() &&
       (was_cut_off_by_fork(txn.run(), txn.run().tasks[name]) ||
        (task.for_each && was_redone_by_fork(txn.run(), txn.run().tasks[task.name]))));
  const bool awaits_permission =
      needs_permission(txn.run(), task) && !txn.run().place->effects_allowed();
  const bool held = in_doubt || awaits_permission || task.role->is_person();
  const v1::Brief shown = held ? brief : v1::Brief();
  v1::TaskQueued queued = describe_queuing(txn, task, name, std::move(brief));
  queued.set_held(held);
  txn.record(std::move(queued));
  if (in_doubt) {
    ask_outcome(txn, name,
                cat(task.for_each ? "an element of its task" : "it",
                    is_doubted ? " may have begun in an earlier run of this workflow"
                    : txn.run().origin->has_fork() ? " had begun before the fork"
                                                   : " was cut off when it last ran",
                    describe_work(txn, shown)));
  } else if (awaits_permission) {
    ask_permission(txn, name, shown);
  } else if (held) {
    ask_about(txn, name, v1::Question::KIND_TASK,
              cat("the task `", name, "` is for `", task.role->name, "`"), shown);
  }
}

status begin_work(transaction& txn, const workflow::task& task, const std::string& name) {
  if (!task.child.empty()) return begin_child(txn, task, name);
  const std::string got = subject_of_gets(txn.run(), task);
  if (!task.effect.empty() && !got.empty() && got != txn.subject().digest())
    return invalid(why_gets_are_stale(task));
  v1::Brief brief = STET_TRY(render_brief(txn, task));
  enqueue(txn, task, name, std::move(brief));
  return {};
}

}  // namespace

const v1::Pairing* next_pairing(const state& run, const workflow::task& task) {
  const evidence::source* source = task.proof();
  if (source == nullptr) return nullptr;
  const v1::EvidenceRow& row = run.evidence[source->name];
  const v1::Evidence& latest = row.evidence();
  const bool is_current = !row.outdated() && latest.task() == task.name &&
                          latest.visit() == run.visit() &&
                          latest.subject() == run.place->subject().digest();
  return is_current && latest.proof().has_next() ? &latest.proof().next() : nullptr;
}

v1::TaskQueued describe_queuing(transaction& txn, const workflow::task& task,
                                const std::string& name, v1::Brief brief) {
  v1::TaskQueued queued;
  queued.set_task(name);
  queued.set_visit(txn.run().visit());
  queued.set_role(task.role->name);
  queued.set_queue(task.role->queue);
  queued.set_external(task.role->external);
  queued.set_unrepeatable(task.is_unrepeatable());
  if (const v1::Pairing* next = next_pairing(txn.run(), task)) *queued.mutable_pairing() = *next;
  queued.mutable_capabilities()->Add(task.settings.capabilities.begin(),
                                     task.settings.capabilities.end());
  if (!txn.flow().hidden.empty()) queued.add_capabilities(hiding_capability);
  if (!task.gets.empty()) queued.set_gets_subject(subject_of_gets(txn.run(), task));
  if (txn.packing().fits(brief.ByteSizeLong())) {
    *queued.mutable_brief() = std::move(brief);
  } else {
    *queued.mutable_brief_artifact() = txn.packing().set_aside(brief.SerializeAsString());
  }
  return queued;
}

void hold_again(transaction& txn, const std::string& task) {
  v1::TaskQueued queued = txn.run().tasks[task].queued();
  v1::Brief brief = queued.brief();
  if (const std::string* stored =
          queued.has_brief_artifact() ? txn.fetch(queued.brief_artifact().digest()) : nullptr)
    brief.ParseFromString(*stored);
  queued.set_held(true);
  txn.record(std::move(queued));
  ask_permission(txn, task, brief);
}

v1::TaskFinished result_without_attempt(const transaction& txn, const std::string& task,
                                        v1::TaskStatus status, const std::string& reason) {
  v1::TaskFinished finished;
  finished.set_task(task);
  finished.set_visit(txn.run().visit());
  finished.set_status(status);
  finished.set_reason(clip(reason, 2000));
  finished.set_fatal(status == v1::TASK_STATUS_FAILED && !txn.flow().task_for(task).optional);
  return finished;
}

void fail_task(transaction& txn, const std::string& task, const std::string& reason) {
  txn.record(result_without_attempt(txn, task, v1::TASK_STATUS_FAILED, reason));
}

std::string why_gets_are_stale(const workflow::task& task) {
  return cat("`", task.name, "` gets files that were made on another subject; run `",
             join(task.gets, "` and `"), "` again after the last edit");
}

void begin_task(transaction& txn, const workflow::task& task, const std::string& name) {
  if (!is_wanted(txn, task, name) || settle_for_verification(txn, task, name)) return;
  status begun;
  const auto& gaps = txn.run().origin->gaps();
  if (const auto gap = std::ranges::find(gaps, name, &v1::Gap::task); gap != gaps.end()) {
    finish_for_lack(txn, *gap);
  } else if (task.for_each && !txn.element) {
    begun = begin_elements(txn, task);
  } else if ((!task.has_effects_below || !has_unstopped_child(txn.run())) && make_room(txn, 1)) {
    txn.briefing = &task;
    begun = begin_work(txn, task, name);
    txn.briefing = nullptr;
  }
  if (!begun) fail_task(txn, name, begun.failure().message);
}

}  // namespace stet::run
