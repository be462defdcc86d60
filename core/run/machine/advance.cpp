#include "core/run/machine/advance.hpp"

#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/run/decisions/agent_decider.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/fleet/budget.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/matrix.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/proof/rework.hpp"
#include "core/run/proof/verification.hpp"
#include "core/run/tasks/task_graph.hpp"

namespace stet::run {
namespace {

bool has_come(const transaction& txn, time_us time) { return time != 0 && time <= txn.now(); }

/// A test of code that has yet to be written is a fair start, so a fork, which somebody has asked
/// for, goes on where no case ran.
std::optional<std::string> bar_to_proof(const transaction& txn, const evidence::source& source,
                                        const v1::Evidence& reference, const std::string& fault) {
  const std::string& id = txn.key().id;
  const std::string output = cat("`stet output ", id, " ", source.tasks.back(), " --base`");
  if (!reference.has_proof())
    return cat("the tests cannot run on the base: ", fault, "; see ", output);
  if (const auto spoils =
          std::ranges::find(reference.findings(), "subject_changed", &v1::Finding::code);
      spoils != reference.findings().end())
    return cat("the tests could prove no work, since on the base ", spoils->message());
  if (!reference.proof().none_ran() || txn.run().origin->has_fork()) return std::nullopt;
  const std::string& cause = reference.proof().remark();
  return cat("no case can run on the base", cause.empty() ? "" : ": ", cause, "; see ", output,
             ", and mend that. If the tests are of code that has yet to be written, or there are "
             "none, go on with `stet fork ",
             id, "`");
}

/// No work could be accepted if there is nothing to hold it against, so none is begun.
std::optional<std::string> bar_to_work(const transaction& txn) {
  for (const auto& [name, source] : txn.flow().contract.sources) {
    const v1::Evidence& reference = txn.run().references[name].evidence();
    const v1::TaskFinished& result = txn.run().tasks[source.tasks.back()].result();
    if (source.optional || result.status() == v1::TASK_STATUS_SKIPPED) continue;
    const std::string& fault =
        reference.findings().empty() ? result.reason() : reference.findings().rbegin()->message();
    if (auto bar = source.change ? bar_to_proof(txn, source, reference, fault) : std::nullopt)
      return bar;
    if (source.keep_cases && reference.cases().form_case() == v1::Payload::FORM_NOT_SET)
      return cat("`keep_cases` needs the cases of `", name, "` on the base, but ", fault,
                 "; mend that, or leave `keep_cases` out");
  }
  return std::nullopt;
}

/// Takes a step towards the first state, and tells whether there may be another. Before that state,
/// a run takes from the base what its contract will hold the work against (docs/contract.md).
bool measure_base(transaction& txn) {
  for (const auto& stage : txn.flow().base_plan) {
    const graph_progress progress = schedule_tasks(txn, stage);
    if (!progress.joined) return progress.again;
  }
  if (const auto bar = bar_to_work(txn)) {
    end_run(txn, v1::OUTCOME_BLOCKED, *bar);
  } else if (txn.run().origin->has_rework()) {
    send_work_back(txn);
  } else {
    enter_first_state(txn, *txn.flow().initial);
  }
  return true;
}

/// Raises `timeout` for the current state whose time ran out first, if any has.
bool time_out(transaction& txn) {
  const v1::Transitioned::Entry* first = nullptr;
  for (const auto& entry : txn.run().place->path()) {
    if (!has_come(txn, entry.deadline_us())) continue;
    if (first == nullptr || entry.deadline_us() < first->deadline_us()) first = &entry;
  }
  if (first == nullptr) return false;
  const workflow::state& row = txn.flow().states.at(first->state());
  raise(txn, {"timeout", &row,
              cat("`", row.name, "` used up its ",
                  format_duration(row.timeout.value_or(duration())), " (`timeout`)")});
  return true;
}

void raise_error(transaction& txn, const v1::TaskRow& task) {
  const v1::TaskFinished& result = task.result();
  const std::string cause = cat("the task `", task.name(), "` failed: ", result.reason());
  const v1::Ending ending = result.end().ending();
  const bool outside = ending == v1::ENDING_LOST || ending == v1::ENDING_SIGNALLED ||
                       ending == v1::ENDING_UNEQUIPPED || !result.lacks().empty();
  const bool declined = !result.has_end() && (task.queued().held() || task.abandoned().held());
  const v1::Owner owner = outside || declined                      ? v1::OWNER_ENVIRONMENT
                          : result.has_end() || result.has_child() ? v1::OWNER_AUTHOR
                                                                   : v1::OWNER_CONTRACT;
  v1::ErrorRaised raised;
  *raised.mutable_finding() =
      evidence::finding(declined ? "declined" : "task_failed", owner, "", cause);
  raised.set_feedback(cat("Error: ", cause, ".",
                          result.tail().empty() ? "" : "\nIts output ends:\n", result.tail()));
  txn.record(std::move(raised));
  raise(txn, {"error", &txn.here(), cause});
}

void raise_join(transaction& txn) {
  const workflow::state& here = txn.here();
  if (!here.judges) {
    raise(txn, {"done", &here, cat("`", here.name, "` is done")});
    return;
  }
  v1::Judged judged;
  *judged.mutable_judgment() = judge_now(txn);
  const v1::Verdict verdict = judged.judgment().verdict();
  const trigger by{verdict == v1::VERDICT_PASSED   ? "passed"
                   : verdict == v1::VERDICT_FAILED ? "failed"
                                                   : "incomplete",
                   &here, evidence::reason_for(judged.judgment())};
  txn.record(std::move(judged));
  raise(txn, by);
}

/// Records that the run has more to do than one batch holds, and must be woken at once; or no
/// longer.
void set_yielded(transaction& txn, bool yielded) {
  v1::RunYielded event;
  event.set_over(!yielded);
  if (txn.run().head->yielded() != yielded) txn.record(std::move(event));
}

/// Takes one step, and tells whether there may be another.
bool step(transaction& txn) {
  if (txn.is_full() || txn.lacks_lookups()) return false;
  if (check_spending(txn)) return true;
  if (txn.run().measuring()) return measure_base(txn);
  if (advance_verification(txn) || time_out(txn) || time_out_question(txn)) return true;
  if (txn.run().place->has_wait())
    return !txn.run().place->wait().decision().empty() && pursue_decision(txn);
  const graph_progress graph = schedule_tasks(txn, txn.here().tasks);
  if (txn.run().ended()) return false;
  if (graph.failed != nullptr) {
    raise_error(txn, *graph.failed);
  } else if (graph.joined) {
    raise_join(txn);
  }
  return graph.failed != nullptr || graph.joined || graph.again;
}

}  // namespace

void advance(transaction& txn) {
  if (txn.run().cancelling()) end_if_stopped(txn);
  if (txn.run().ended() || txn.run().cancelling()) return;
  if (has_come(txn, txn.run().origin->deadline_us())) {
    const duration allowed = txn.flow().limits.time.value_or(duration());
    end_run(txn, v1::OUTCOME_EXHAUSTED,
            cat("the run used up its ", format_duration(allowed), " (`limits.time`)"));
  }
  // Every step records an event, so the batch's limit bounds the loop.
  while (txn.run().moving() && step(txn)) continue;
  if (txn.run().moving()) set_yielded(txn, txn.is_full());
}

}  // namespace stet::run
