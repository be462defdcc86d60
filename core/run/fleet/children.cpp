#include "core/run/fleet/children.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/fleet/budget.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/tasks/task_graph.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

/// How many levels may lie below this run, and whose limit says so.
std::pair<std::uint64_t, std::string> depth_left(const transaction& txn) {
  const v1::Lineage& above = txn.run().origin->lineage();
  if (txn.run().is_child() && above.depth_left() < txn.flow().limits.depth)
    return {above.depth_left(), above.depth_owner()};
  return {txn.flow().limits.depth, txn.key().id};
}

/// Ends the run `exhausted`, as will every run from here up to `owner`, which set the limit.
void end_too_deep(transaction& txn, const std::string& owner) {
  end_run(txn, v1::OUTCOME_EXHAUSTED,
          owner == txn.key().id
              ? cat("a child run would lie more than ", counted(txn.flow().limits.depth, "level"),
                    " below this one (`limits.depth`)")
              : cat("a child run would pass the `limits.depth` of `", owner, "`"),
          owner);
}

void take_report(transaction& txn, const std::string& task, const v1::Letter::Report& report) {
  const v1::RunEnded& end = report.end();
  const bool accepted = end.outcome() == v1::OUTCOME_ACCEPTED;
  v1::TaskFinished finished =
      txn.run().cancelling() ? cancellation(txn, task)
      : accepted             ? result_without_attempt(txn, task, v1::TASK_STATUS_SUCCEEDED, "")
                             : result_without_attempt(txn, task, v1::TASK_STATUS_FAILED,
                                                      cat("its run `", report.work().run(), "` ended ",
                                                          word(end.outcome()), ": ", end.reason()));
  if (end.has_output()) *finished.mutable_output() = end.output();
  *finished.mutable_child() = report.work();
  if (!txn.run().rules().children_share_failures) finished.mutable_child()->clear_failures();
  finished.set_child_tasks(report.tasks());
  if (!end.unconfirmed().empty()) finished.mutable_end()->set_ending(v1::ENDING_LOST);
  txn.record_as_sender(std::move(finished));
  if (!end.exhausts().empty() && end.exhausts() != report.work().run() && !txn.run().cancelling())
    end_too_deep(txn, end.exhausts());
}

/// What failed in an earlier child with this call, of this run or of one that it repeats.
std::vector<v1::Failure> failures_of_call(transaction& txn, const std::string& call) {
  if (const auto stored = txn.look_up(call_key(call))) {
    v1::ChildWork earlier;
    earlier.ParseFromString(*stored);
    return {earlier.failures().begin(), earlier.failures().end()};
  }
  std::vector<v1::Failure> all;
  for (const v1::Failure& each : txn.run().review->failures_below()) {
    if (!each.calls().empty() && *each.calls().rbegin() == call)
      all.emplace_back(each).mutable_calls()->RemoveLast();
  }
  return all;
}

/// Gives a child the failures of earlier ones. Otherwise running it again would be one more roll
/// for a flaky test.
void hand_down_failures(transaction& txn, const workflow::task& task, const value& input,
                        v1::ChildStarted& started) {
  started.set_call(digest_of(to_json(value::list{task.child_digest, input})));
  for (v1::Failure& each : failures_of_call(txn, started.call()))
    *(each.calls().empty() ? started.add_failures()
                           : started.mutable_lineage()->add_failures_below()) = std::move(each);
}

status steer(transaction& txn, v1::Letter::Steer order) {
  if (txn.run().ended()) return {};
  if (order == v1::Letter::STEER_PAUSE) return pause_run(txn, {});
  if (order == v1::Letter::STEER_RESUME) return resume_run(txn, {});
  return txn.run().cancelling() ? status() : cancel_run(txn, {"its parent no longer needs it"});
}

}  // namespace

status begin_child(transaction& txn, const workflow::task& task, const std::string& name) {
  const auto [depth, owner] = depth_left(txn);
  if (depth == 0) {
    end_too_deep(txn, owner);
    return {};
  }
  const result<value> input = task.input ? txn.evaluate(*task.input) : value();
  if (!input) return invalid("its `input` cannot be filled in: ", input.failure().message);
  v1::ChildStarted started;
  started.set_task(name);
  started.set_visit(txn.run().visit());
  started.set_run(cat(txn.key().id, "+", txn.next_sequence()));
  started.set_file(task.child);
  *started.mutable_input() = txn.packing().pack(*input);
  if (task.settings.timeout) started.set_deadline_us(later(txn.now(), *task.settings.timeout));
  for (const evidence::claim& claim : txn.flow().contract.claims) {
    if (std::optional<v1::Failure> failure = txn.earlier_failure(claim.name))
      *started.add_failures() = *std::move(failure);
  }
  if (txn.run().rules().children_share_failures) hand_down_failures(txn, task, *input, started);
  v1::Lineage& lineage = *started.mutable_lineage();
  lineage.set_parent(txn.key().id);
  lineage.set_task(name);
  lineage.set_depth_left(depth - 1);
  lineage.set_depth_owner(owner);
  lineage.set_tasks(spare_tasks(txn));
  *lineage.mutable_editors() = txn.run().place->editors();
  started.set_has_effects(txn.run().rules().children_share_doubts && task.has_effects_below);
  if (started.has_effects()) {
    lineage.set_file(task.child);
    for (v1::Doubt& each : doubts_for_child(txn.run(), name))
      *lineage.add_doubts() = std::move(each);
  }
  if (const std::optional<double> share = share_of_money(txn)) lineage.set_usd_cap(*share);
  txn.record(std::move(started));
  return {};
}

bool advance_child(transaction& txn, const std::string& task) {
  const v1::TaskRow::Child& child = txn.run().tasks[task].child();
  const bool is_late = child.deadline_us() != 0 && child.deadline_us() <= txn.now();
  if (!is_late && child.wanted() <= child.granted()) return true;
  if (txn.is_full()) return false;
  if (is_late) {
    const duration allowed = txn.flow().task_for(task).settings.timeout.value_or(duration());
    fail_task(txn, task,
              cat("its run `", child.run(), "` timed out after ", format_duration(allowed)));
  } else if (const std::uint64_t more = child.wanted() - child.granted(); make_room(txn, more)) {
    v1::TasksGranted granted;
    granted.set_task(task);
    granted.set_total(child.granted() + std::max(more, spare_tasks(txn)));
    txn.record(std::move(granted));
  }
  return true;
}

status receive_from_family(transaction& txn, const v1::Letter& letter) {
  // A child that the run has stopped waiting for still spends, and has no more to say.
  const v1::TaskRow& row = txn.run().tasks[letter.task()];
  const bool is_awaited = awaits_child(row) && row.child().run() == txn.sender().name();
  if (letter.has_steer()) return steer(txn, letter.steer());
  if (letter.has_report() && is_unstopped(txn.run(), txn.sender().name()))
    txn.record_as_sender(letter.report().stopped());
  if (letter.has_report() && is_awaited) take_report(txn, letter.task(), letter.report());
  if (letter.has_tasks_wanted() && is_awaited) {
    v1::TasksWanted wanted;
    wanted.set_task(letter.task());
    wanted.set_total(letter.tasks_wanted());
    txn.record_as_sender(std::move(wanted));
  } else if (letter.has_tasks_granted() && !txn.run().ended()) {
    v1::TasksGranted granted;
    granted.set_total(letter.tasks_granted());
    txn.record_as_sender(std::move(granted));
  } else if (letter.has_spent()) {
    v1::Spent spent;
    *spent.mutable_spend() = letter.spent();
    txn.record_as_sender(std::move(spent));
  }
  return {};
}

void give_up_on_child(transaction& txn, const v1::Letter& start, const std::string& refusal) {
  if (is_unstopped(txn.run(), start.to())) {
    v1::ChildStopped unstarted;
    unstarted.set_run(start.to());
    txn.record(std::move(unstarted));
  }
  const std::string task = start.start().child().task();
  const v1::TaskRow& row = txn.run().tasks[task];
  if (awaits_child(row) && row.child().run() == start.to())
    fail_task(txn, task, "its run could not start: " + refusal);
}

start start_of_child(const v1::Letter::Start& letter, std::string definition,
                     const workflow::model& flow) {
  start command{.definition = std::move(definition),
                .base = letter.subject(),
                .files = flow.files_tree.empty() ? std::string(empty_digest) : flow.files_tree,
                .source = letter.source(),
                .own_worker = letter.own_worker(),
                .tended = letter.tended(),
                .child = letter.child(),
                .terms = letter.terms()};
  if (letter.own_worker()) {
    *command.caller.emplace().mutable_offers() = letter.offers();
    *command.caller->mutable_labels() = letter.labels();
  }
  return command;
}

}  // namespace stet::run
