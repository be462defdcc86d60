#include "core/run/proof/rework.hpp"

#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/matrix.hpp"
#include "core/run/proof/edits.hpp"

namespace stet::run {
namespace {

/// What later tasks can read of it. The parts of a `for_each` or a plan stay with their own run.
void carry_result(const v1::TaskRow& row, v1::Rework& rework) {
  const v1::TaskFinished& result = row.result();
  if (result.status() != v1::TASK_STATUS_SUCCEEDED || result.visit() == 0 || result.has_fan() ||
      row.has_plan() || workflow::index_in(row.name()))
    return;
  v1::TaskFinished& kept = *rework.add_results();
  kept.set_task(result.task());
  kept.set_visit(result.visit());
  kept.set_status(result.status());
  *kept.mutable_output() = result.output();
  kept.set_artifacts(result.artifacts());
  kept.set_artifacts_subject(result.artifacts_subject());
}

}  // namespace

status complete_rework(v1::Rework& rework, const state& accepted, const std::string& definition) {
  if (accepted.place->end().outcome() != v1::OUTCOME_ACCEPTED || accepted.place->erased() ||
      accepted.is_verification() || accepted.origin->definition() != definition)
    return fail(
        errc::failed_precondition, "`", plain_line(clip(rework.asked().run(), 140)),
        "` is no accepted run of this workflow's agents, so its work cannot go back to them");
  const v1::Rework& earlier = accepted.origin->rework();
  if (earlier.number() >= most_reworks)
    return fail(errc::failed_precondition, "the work has been mended ", most_reworks,
                " times; start a new run");
  constexpr std::size_t longest_text = 20'000;
  v1::Rework made;
  v1::ReworkRequest& asked = *made.mutable_asked() = rework.asked();
  asked.set_feedback(clip(asked.feedback(), longest_text));
  asked.set_commit_message(clip(asked.commit_message(), longest_text));
  made.set_root(earlier.root().empty() ? asked.run() : earlier.root());
  made.set_number(earlier.number() + 1);
  made.set_transitions(accepted.head->transitions());
  made.set_tasks(accepted.head->tasks());
  made.set_keeps_private(accepted.origin->terms().keeps_private());
  made.set_hides(accepted.origin->hides());
  *made.mutable_spent() = accepted.head->spent();
  *made.mutable_editors() = accepted.place->editors();
  for (const auto& row : accepted.visits) {
    v1::Rework::Visits& visits = *made.add_visits();
    visits.set_state(row->name());
    visits.set_count(row->count());
  }
  for (const auto& row : accepted.vars) *made.add_vars() = *row;
  for (const auto& row : accepted.tasks) carry_result(*row, made);
  for (const auto& row : accepted.sessions) {
    v1::Rework::Conversation& conversation = *made.add_conversations();
    conversation.set_role(row->name());
    *conversation.mutable_session() = row->session();
  }
  rework = std::move(made);
  return {};
}

status check_rework(const workflow::model& flow, const v1::Rework& rework) {
  const auto found = flow.states.find(rework.asked().state());
  if (found != flow.states.end() && found->second.judges && found->second.initial == nullptr)
    return {};
  return invalid("the workflow has no state `", plain_line(clip(rework.asked().state(), 140)),
                 "` that judges");
}

void send_work_back(transaction& txn) {
  const v1::ReworkRequest rework = txn.run().origin->rework().asked();
  result<v1::Subject> merged = examine_proposal(txn, rework.tree());
  if (!merged) return end_run(txn, v1::OUTCOME_REJECTED, merged.failure().message);
  enter_first_state(txn, txn.flow().states.at(rework.state()));
  v1::SubjectChanged changed;
  *changed.mutable_subject() = *std::move(merged);
  changed.set_is_proposal(true);
  txn.record(std::move(changed));

  const std::string cause = cat("the work of `", rework.run(), "` could not land");
  v1::ErrorRaised raised;
  *raised.mutable_finding() = evidence::finding(not_landed, v1::OWNER_AUTHOR, "", cause);
  raised.set_feedback(txn.revealed(rework.feedback()));
  txn.record(std::move(raised));
  raise(txn, {"failed", &txn.here(), cause});
}

}  // namespace stet::run
