// Child runs, and the letters that streams send each other.

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/doubts.hpp"
#include "core/run/operating.hpp"
#include "core/run/rules.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

/// How many levels may lie below this run, and whose limit says so.
std::pair<std::uint64_t, std::string> depth_left(const draft& to) {
  const v1::Lineage& above = to.run().origin->lineage();
  if (to.run().is_child() && above.depth_left() < to.flow().limits.depth)
    return {above.depth_left(), above.depth_owner()};
  return {to.flow().limits.depth, to.with().key.id};
}

/// Every run from here up to the one that set the limit ends so.
void end_too_deep(draft& to, const std::string& owner) {
  end_run(to, v1::OUTCOME_EXHAUSTED,
          owner == to.with().key.id
              ? cat("a child run would lie more than ", counted(to.flow().limits.depth, "level"),
                    " below this one (`limits.depth`)")
              : cat("a child run would pass the `limits.depth` of `", owner, "`"),
          owner);
}

void take_report(draft& to, const std::string& task, const v1::Letter::Report& report) {
  const v1::RunEnded& end = report.end();
  const bool accepted = end.outcome() == v1::OUTCOME_ACCEPTED;
  v1::TaskFinished finished = to.run().cancelling() ? cancellation(to, task)
                              : accepted            ? unrun(to, task, v1::TASK_STATUS_SUCCEEDED, "")
                                                    : unrun(to, task, v1::TASK_STATUS_FAILED,
                                                            cat("its run `", report.work().run(), "` ended ",
                                                                word(end.outcome()), ": ", end.reason()));
  if (end.has_output()) *finished.mutable_output() = end.output();
  *finished.mutable_child() = report.work();
  if (!to.run().rules().children_share_failures) finished.mutable_child()->clear_failures();
  finished.set_child_tasks(report.tasks());
  if (!end.unconfirmed().empty()) finished.mutable_end()->set_ending(v1::ENDING_LOST);
  to.record_asked(std::move(finished));
  if (!end.exhausts().empty() && end.exhausts() != report.work().run() && !to.run().cancelling())
    end_too_deep(to, end.exhausts());
}

/// What failed in an earlier child with this call, of this run or of one that it repeats.
std::vector<v1::Failure> failures_of_call(draft& to, const std::string& call) {
  if (const auto stored = to.recall(call_key(call))) {
    v1::ChildWork earlier;
    earlier.ParseFromString(*stored);
    return {earlier.failures().begin(), earlier.failures().end()};
  }
  std::vector<v1::Failure> all;
  for (const v1::Failure& each : to.run().review->failures_below()) {
    if (!each.calls().empty() && *each.calls().rbegin() == call)
      all.emplace_back(each).mutable_calls()->RemoveLast();
  }
  return all;
}

/// Otherwise running a child again would be one more roll for a flaky test.
void hand_down_failures(draft& to, const workflow::task& task, const value& input,
                        v1::ChildStarted& started) {
  started.set_call(digest_of(to_json(value::list{task.child_digest, input})));
  for (v1::Failure& each : failures_of_call(to, started.call()))
    *(each.calls().empty() ? started.add_failures()
                           : started.mutable_lineage()->add_failures_below()) = std::move(each);
}

status steer(draft& to, v1::Letter::Steer how) {
  if (to.run().ended()) return {};
  if (how == v1::Letter::STEER_PAUSE) return on(to, pause());
  if (how == v1::Letter::STEER_RESUME) return on(to, resume());
  return to.run().cancelling() ? status() : on(to, cancel{"its parent no longer needs it"});
}

}  // namespace

void begin_child(draft& to, const workflow::task& task, const std::string& name) {
  const auto [depth, owner] = depth_left(to);
  if (depth == 0) {
    end_too_deep(to, owner);
    return;
  }
  const result<value> input = task.input ? to.evaluate(*task.input) : value();
  if (!input) {
    to.record(unrun(to, name, v1::TASK_STATUS_FAILED,
                    "its `input` cannot be filled in: " + input.failure().message));
    return;
  }
  v1::ChildStarted started;
  started.set_task(name);
  started.set_visit(to.run().visit());
  started.set_run(cat(to.with().key.id, "+", to.run().head->sequence() + 1));
  started.set_file(task.child);
  *started.mutable_input() = to.packing().pack(*input);
  if (task.settings.timeout) started.set_deadline_us(later(to.now(), *task.settings.timeout));
  for (const evidence::claim& claim : to.flow().contract.claims) {
    if (std::optional<v1::Failure> failure = to.earlier_failure(claim.name))
      *started.add_failures() = *std::move(failure);
  }
  if (to.run().rules().children_share_failures) hand_down_failures(to, task, *input, started);
  v1::Lineage& lineage = *started.mutable_lineage();
  lineage.set_parent(to.with().key.id);
  lineage.set_task(name);
  lineage.set_depth_left(depth - 1);
  lineage.set_depth_owner(owner);
  lineage.set_tasks(spare_tasks(to));
  *lineage.mutable_editors() = to.run().place->editors();
  started.set_has_effects(to.run().rules().children_share_doubts && task.has_effects_below);
  if (started.has_effects()) {
    lineage.set_file(task.child);
    for (v1::Doubt& each : doubts_for_child(to.run(), name))
      *lineage.add_doubts() = std::move(each);
  }
  if (const std::optional<double> share = share_of_money(to)) lineage.set_usd_cap(*share);
  to.record(std::move(started));
}

void tend_child(draft& to, const std::string& task) {
  const v1::TaskRow::Child child = to.run().tasks[task].child();
  if (child.deadline_us() != 0 && child.deadline_us() <= to.now()) {
    const duration allowed = to.flow().task_for(task).settings.timeout.value_or(duration());
    to.record(unrun(to, task, v1::TASK_STATUS_FAILED,
                    cat("its run `", child.run(), "` timed out after ", format_duration(allowed))));
  } else if (const std::uint64_t more = child.wanted() - child.granted(); make_room(to, more)) {
    v1::TasksGranted granted;
    granted.set_task(task);
    granted.set_total(child.granted() + std::max(more, spare_tasks(to)));
    to.record(std::move(granted));
  }
}

status on(draft& to, const receive& asked) {
  const v1::Letter& letter = asked.letter;
  // A child that the run has stopped waiting for still spends, and has no more to say.
  const v1::TaskRow& row = to.run().tasks[letter.task()];
  const bool is_awaited = awaits_child(row) && row.child().run() == to.asked().by.name();
  if (letter.has_steer()) return steer(to, letter.steer());
  if (letter.has_report() && is_unstopped(to.run(), to.asked().by.name()))
    to.record_asked(letter.report().stopped());
  if (letter.has_report() && is_awaited) take_report(to, letter.task(), letter.report());
  if (letter.has_ideas_requested()) hand_over_ideas(to, letter.ideas_requested());
  if (letter.has_ideas()) receive_ideas(to, letter.ideas());
  if (letter.has_mail()) return receive_mail(to, letter.mail());
  if (letter.has_returned()) receive_dead_letter(to, letter.returned());
  if (letter.has_closed()) receive_closing(to, letter.closed());
  if (letter.has_work()) record_work(to, letter.work());
  if (letter.has_tasks_wanted() && is_awaited) {
    v1::TasksWanted wanted;
    wanted.set_task(letter.task());
    wanted.set_total(letter.tasks_wanted());
    to.record_asked(std::move(wanted));
  } else if (letter.has_tasks_granted() && !to.run().ended()) {
    v1::TasksGranted granted;
    granted.set_total(letter.tasks_granted());
    to.record_asked(std::move(granted));
  } else if (letter.has_spent()) {
    v1::Spent spent;
    *spent.mutable_spend() = letter.spent();
    to.record_asked(std::move(spent));
  }
  return {};
}

status on(draft& to, const delivered& asked) {
  v1::LettersDelivered done;
  for (const auto& [name, refusal] : asked.letters) {
    const v1::Letter* letter = to.run().outbox.find(name);
    if (letter == nullptr || to.is_full()) continue;
    done.add_names(name);
    if (letter->has_mail()) conclude_mail(to, letter->mail(), refusal);
    if (!refusal.empty() && letter->has_ideas()) receive_ideas(to, letter->ideas());
    if (!refusal.empty() && letter->has_start() && is_unstopped(to.run(), letter->to())) {
      v1::ChildStopped unstarted;
      unstarted.set_run(letter->to());
      to.record(std::move(unstarted));
    }
    const std::string task = letter->start().child().task();
    const v1::TaskRow& row = to.run().tasks[task];
    if (!refusal.empty() && awaits_child(row) && row.child().run() == letter->to())
      to.record(unrun(to, task, v1::TASK_STATUS_FAILED, "its run could not start: " + refusal));
  }
  if (!done.names().empty()) to.record(std::move(done));
  return {};
}

}  // namespace stet::run
