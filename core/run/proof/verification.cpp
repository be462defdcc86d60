#include "core/run/proof/verification.hpp"

#include "base/text.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/proof/edits.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

bool has_proposal(const transaction& txn) {
  return txn.subject().digest() == txn.run().origin->proposal();
}

void take_proposal(transaction& txn) {
  if (has_proposal(txn)) return;
  result<v1::Subject> proposed = examine_proposal(txn, txn.run().origin->proposal());
  if (!proposed) return end_run(txn, v1::OUTCOME_REJECTED, proposed.failure().message);
  v1::SubjectChanged changed;
  *changed.mutable_subject() = *std::move(proposed);
  changed.set_is_proposal(true);
  txn.record(std::move(changed));
}

/// Where the workflow would send the work back, nobody is there to mend it.
void stand_in_for_editor(transaction& txn, const std::string& name) {
  const v1::Judgment latest = txn.run().review->judgment();
  if (latest.subject() == txn.run().origin->proposal() && latest.verdict() != v1::VERDICT_PASSED)
    return end_run(
        txn, latest.verdict() == v1::VERDICT_FAILED ? v1::OUTCOME_REJECTED : v1::OUTCOME_BLOCKED,
        evidence::reason_for(latest));
  const auto has_decided = [&](const workflow::state& each) {
    return each.decider && txn.visits(each.name) > 0 && &each != &txn.here();
  };
  if (has_proposal(txn) && txn.run().origin->asks_people() &&
      txn.flow().task_for(name).role->kind == workflow::role_kind::agent &&
      std::ranges::any_of(std::views::values(txn.flow().states), has_decided))
    return end_run(txn, v1::OUTCOME_REJECTED, "a person has sent it back");
  v1::TaskFinished finished =
      result_without_attempt(txn, name, v1::TASK_STATUS_SUCCEEDED, "the work is given");
  *finished.mutable_output() = txn.packing().pack("");
  txn.record(std::move(finished));
  take_proposal(txn);
}

std::string what_is_awaited(transaction& txn) {
  const std::string state = cat("`", txn.run().at(), "` ");
  if (txn.run().place->questions().empty())
    return state +
           (txn.run().place->wait().asks() ? "needs an agent to decide" : "waits for an event");
  const v1::Question& question = txn.run().place->questions(0);
  const result<value> prompt = txn.open(question.prompt());
  const std::string text = prompt && !prompt->is_null() ? std::string(trim(to_text(*prompt))) : "";
  return cat(state, "needs `", question.role(), "` to decide", text.empty() ? "" : ": ", text);
}

}  // namespace

bool settle_for_verification(transaction& txn, const workflow::task& task,
                             const std::string& name) {
  if (!txn.run().is_verification()) return false;
  const bool is_agents = task.role->kind == workflow::role_kind::agent;
  const bool is_aside = !task.effect.empty() || is_agents;
  if (task.edits) {
    stand_in_for_editor(txn, name);
  } else if (is_aside && task.evidence.empty() && task.child.empty()) {
    txn.record(result_without_attempt(txn, name, v1::TASK_STATUS_SKIPPED,
                                      "a verification runs no agent and no effect"));
  } else if (is_aside || task.role->is_person() || !task.child.empty()) {
    end_run(txn, v1::OUTCOME_ESCALATED,
            cat("the task `", name, "` needs ",
                !task.child.empty()    ? "a child run"
                : !task.effect.empty() ? "an effect"
                : is_agents            ? "an agent"
                                       : "a person",
                ", and a verification has none"));
  } else {
    return false;
  }
  return true;
}

bool advance_verification(transaction& txn) {
  if (!txn.run().is_verification()) return false;
  if (txn.run().place->has_wait()) {
    if (txn.run().origin->asks_people() && !txn.run().place->questions().empty()) return false;
    end_run(txn, v1::OUTCOME_ESCALATED, what_is_awaited(txn));
    return true;
  }
  // With no editor to stand in for, it is the subject from the first state on.
  if (has_proposal(txn) || std::ranges::any_of(txn.flow().all_tasks(), &workflow::task::edits))
    return false;
  take_proposal(txn);
  return true;
}

}  // namespace stet::run
