#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/run/matrix.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

bool is_due(const draft& to, time_us time) { return time != 0 && time <= to.now(); }

/// Raises `timeout` for the current state whose time ran out first, if any has.
bool time_out(draft& to) {
  const v1::Transitioned::Entry* first = nullptr;
  for (const auto& entry : to.run().place->path()) {
    if (!is_due(to, entry.deadline_us())) continue;
    if (first == nullptr || entry.deadline_us() < first->deadline_us()) first = &entry;
  }
  if (first == nullptr) return false;
  const workflow::state& row = to.flow().states.at(first->state());
  raise(to, {"timeout", &row,
             cat("`", row.name, "` used up its ", format_duration(row.timeout.value_or(duration())),
                 " (`timeout`)")});
  return true;
}

void raise_error(draft& to, const v1::TaskRow& task) {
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
  to.record(std::move(raised));
  raise(to, {"error", &to.here(), cause});
}

void raise_join(draft& to) {
  const workflow::state& here = to.here();
  if (!here.judges) {
    raise(to, {"done", &here, cat("`", here.name, "` is done")});
    return;
  }
  v1::Judged judged;
  *judged.mutable_judgment() = judge_now(to);
  const v1::Verdict verdict = judged.judgment().verdict();
  const trigger by{verdict == v1::VERDICT_PASSED   ? "passed"
                   : verdict == v1::VERDICT_FAILED ? "failed"
                                                   : "incomplete",
                   &here, evidence::reason_for(judged.judgment())};
  to.record(std::move(judged));
  raise(to, by);
}

/// Has the run woken at once, or no longer.
void set_yielded(draft& to, bool yielded) {
  v1::RunYielded event;
  event.set_over(!yielded);
  if (to.run().head->yielded() != yielded) to.record(std::move(event));
}

/// Takes one step, and tells whether there may be another.
bool step(draft& to) {
  if (to.is_full() || to.lacks_knowledge()) return false;
  if (check_spending(to)) return true;
  if (to.run().measuring()) return measure_base(to);
  if (time_out(to) || time_out_question(to)) return true;
  if (to.run().place->has_wait())
    return !to.run().place->wait().decision().empty() && pursue_decision(to);
  const graph_progress graph = schedule_tasks(to, to.here().tasks);
  if (to.run().ended()) return false;
  if (graph.failed != nullptr) {
    raise_error(to, *graph.failed);
  } else if (graph.joined) {
    raise_join(to);
  }
  return graph.failed != nullptr || graph.joined || graph.again;
}

}  // namespace

void advance(draft& to) {
  if (to.run().cancelling()) end_if_stopped(to);
  if (to.run().ended() || to.run().cancelling()) return;
  if (is_due(to, to.run().origin->deadline_us())) {
    const duration allowed = to.flow().limits.time.value_or(duration());
    end_run(to, v1::OUTCOME_EXHAUSTED,
            cat("the run used up its ", format_duration(allowed), " (`limits.time`)"));
  }
  // Every step records an event, so the batch's limit bounds the loop.
  while (to.run().moving() && step(to)) continue;
  if (to.run().moving()) set_yielded(to, to.is_full());
}

}  // namespace stet::run
