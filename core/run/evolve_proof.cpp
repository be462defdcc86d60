#include "core/run/applier.hpp"

namespace stet::run {

void applier::adopt(const v1::Subject& subject) {
  *run_.place.edit().mutable_subject() = subject;
  end_approvals();
  memos_.push_back({subject_key(subject.digest()), subject.SerializeAsString()});
}

void applier::on(const v1::SubjectChanged& changed) {
  adopt(changed.subject());
  if (!changed.editor().empty()) note_editor(changed.editor());
}

void applier::note_editor(const std::string& principal) {
  if (std::ranges::count(run_.place->editors(), principal) == 0)
    run_.place.edit().add_editors(principal);
}

void applier::end_approvals() {
  run_.place.edit().clear_approvals();
  run_.place.edit().clear_effects_allowed();
}

void applier::on(const v1::EvidenceRecorded& recorded) {
  const v1::Evidence& made = recorded.evidence();
  v1::EvidenceRow& row = (made.visit() == 0 ? run_.references : run_.evidence).edit(made.name());
  row.set_retried(row.evidence().subject() == made.subject() &&
                  (row.retried() || !row.evidence().findings().empty()));
  row.clear_outdated();
  row.set_sequence(event_.sequence());
  *row.mutable_evidence() = made;
}

void applier::on(const v1::ClaimFailed& failed) {
  v1::Failure failure = failed.failure();
  memos_.push_back(
      {failure_key(run_, failure.subject(), failure.claim()), failure.SerializeAsString()});
  failure.clear_detail();
  keep_latest(*run_.review.edit().mutable_failures(), failure);
}

void applier::on(const v1::Judged& judged) {
  *run_.review.edit().mutable_judgment() = judged.judgment();
  judge_claims(judged.judgment());
  for (const v1::JudgedClaim& claim : judged.judgment().claims()) {
    if (claim.at().empty() || claim.at() != run_.at()) continue;
    v1::ClaimRow& row = run_.claims.edit(claim.name());
    *row.mutable_judged() = claim;
    row.set_visit(run_.visit());
  }
}

void applier::on(const v1::ClaimWaived& waived) {
  *run_.claims.edit(waived.waiver().claim()).mutable_waiver() = waived.waiver();
  run_.place.edit().clear_wait();
  end_approvals();
}

void applier::on(const v1::ContractAmended& amended) {
  *run_.place.edit().mutable_amendment() = amended;
  run_.place.edit().clear_wait();
  withdraw(&v1::Question::kind, v1::Question::KIND_DECISION);
  adopt(amended.subject());
  run_.review.edit().clear_judgment();
  forget(amended.claims(), amended.evidence());
}

void applier::forget(const names& claims, const names& evidence) {
  for (const std::string& name : claims) {
    v1::ClaimRow& row = run_.claims.edit(name);
    row.clear_waiver();
    row.clear_judged();
    row.set_amended(event_.sequence());
  }
  for (const std::string& name : evidence) {
    if (run_.evidence.find(name) != nullptr) run_.evidence.edit(name).set_outdated(true);
  }
}

}  // namespace stet::run
