#include "core/run/evolution.hpp"

namespace stet::run {
namespace {

void end_approvals(const evolution& step) {
  step.state.place.edit().clear_approvals();
  step.state.place.edit().clear_effects_allowed();
}

}  // namespace

void adopt_subject(const evolution& step, const v1::Subject& subject) {
  *step.state.place.edit().mutable_subject() = subject;
  end_approvals(step);
  step.entries.push_back({subject_key(subject.digest()), subject.SerializeAsString()});
}

void apply_subject_changed(const evolution& step, const v1::SubjectChanged& changed) {
  adopt_subject(step, changed.subject());
  if (!changed.editor().empty()) note_author(step, changed.editor());
}

void note_author(const evolution& step, const std::string& principal) {
  if (std::ranges::count(step.state.place->editors(), principal) == 0)
    step.state.place.edit().add_editors(principal);
}

void apply_evidence_recorded(const evolution& step, const v1::EvidenceRecorded& recorded) {
  const v1::Evidence& made = recorded.evidence();
  v1::EvidenceRow& row =
      (made.visit() == 0 ? step.state.references : step.state.evidence).edit(made.name());
  row.set_retried(row.evidence().subject() == made.subject() &&
                  (row.retried() || !row.evidence().findings().empty()));
  row.clear_outdated();
  row.set_sequence(step.event.sequence());
  *row.mutable_evidence() = made;
}

void apply_claim_failed(const evolution& step, const v1::ClaimFailed& failed) {
  v1::Failure failure = failed.failure();
  step.entries.push_back(
      {failure_key(step.state, failure.subject(), failure.claim()), failure.SerializeAsString()});
  failure.clear_detail();
  keep_latest(*step.state.review.edit().mutable_failures(), failure);
}

void apply_judged(const evolution& step, const v1::Judged& judged) {
  *step.state.review.edit().mutable_judgment() = judged.judgment();
  judge_claims(step, judged.judgment());
  for (const v1::JudgedClaim& claim : judged.judgment().claims()) {
    if (claim.at().empty() || claim.at() != step.state.at()) continue;
    v1::ClaimRow& row = step.state.claims.edit(claim.name());
    *row.mutable_judged() = claim;
    row.set_visit(step.state.visit());
  }
}

void apply_claim_waived(const evolution& step, const v1::ClaimWaived& waived) {
  *step.state.claims.edit(waived.waiver().claim()).mutable_waiver() = waived.waiver();
  step.state.place.edit().clear_wait();
  end_approvals(step);
}

void apply_contract_amended(const evolution& step, const v1::ContractAmended& amended) {
  *step.state.place.edit().mutable_amendment() = amended;
  step.state.place.edit().clear_wait();
  withdraw_questions(step, &v1::Question::kind, v1::Question::KIND_DECISION);
  adopt_subject(step, amended.subject());
  step.state.review.edit().clear_judgment();
  forget_amended(step, amended.claims(), amended.evidence());
}

void forget_amended(const evolution& step, const names& claims, const names& evidence) {
  for (const std::string& name : claims) {
    v1::ClaimRow& row = step.state.claims.edit(name);
    row.clear_waiver();
    row.clear_judged();
    row.set_amended(step.event.sequence());
  }
  for (const std::string& name : evidence) {
    if (step.state.evidence.find(name) != nullptr)
      step.state.evidence.edit(name).set_outdated(true);
  }
}

void apply_flakiness_seen(const evolution& step, const v1::FlakinessSeen& seen) {
  keep_latest(*step.state.review.edit().mutable_flakiness(), seen);
}

void apply_pin_changed(const evolution& step, const v1::PinChanged& changed) {
  step.state.place.edit().set_pinned_us(changed.pinned() ? step.event.time_us() : 0);
}

}  // namespace stet::run
