#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// Records each claim that the evidence at hand makes false, judged or not: otherwise a state that
/// does not judge could rerun a flaky test until it passed.
void note_failures(draft& to) {
  for (const evidence::claim& claim : to.flow().contract.claims) {
    if (claim.reads.empty() || !evidence::can_be_judged(claim, to)) continue;
    v1::Check checked = to.check(claim.that);
    if (!checked.error().empty() || checked.holds() || to.earlier_failure(claim.name)) continue;
    v1::ClaimFailed failed;
    *failed.mutable_failure() = evidence::failure_of(claim, std::move(checked), to);
    to.record(std::move(failed));
  }
}

void note_flakiness(draft& to, const std::string& evidence) {
  for (const evidence::claim& claim : to.flow().contract.claims) {
    if (!claim.reads.contains(evidence) || !evidence::can_be_judged(claim, to)) continue;
    if (!to.earlier_failure(claim.name) || !to.check(claim.that).holds()) continue;
    v1::FlakinessSeen seen;
    seen.set_claim(claim.name);
    seen.set_subject(to.subject().digest());
    to.record(std::move(seen));
  }
}

}  // namespace

void record_evidence(draft& to, v1::Evidence made) {
  const std::string name = made.name();
  v1::EvidenceRecorded recorded;
  *recorded.mutable_evidence() = std::move(made);
  to.record(std::move(recorded));
  note_flakiness(to, name);
  note_failures(to);
}

std::optional<std::string> bar_to_acceptance(draft& to, v1::Judgment& judged) {
  const evidence::contract& terms = to.flow().contract;
  if (std::ranges::all_of(terms.claims, &evidence::claim::optional)) {
    return "the contract has no mandatory claim, so nothing is proved";
  }
  judged = evidence::judge(terms, to);
  if (judged.verdict() != v1::VERDICT_PASSED) return evidence::reason_for(judged);
  return std::nullopt;
}

void record_judgment(draft& to, v1::Judgment judged) {
  const v1::Judgment& latest = to.run().review->judgment();
  const bool is_news = judged.verdict() != latest.verdict() ||
                       judged.subject() != latest.subject() ||
                       !std::ranges::equal(judged.evidence(), latest.evidence());
  if (!is_news || judged.verdict() == v1::VERDICT_UNSPECIFIED) return;
  v1::Judged event;
  *event.mutable_judgment() = std::move(judged);
  to.record(std::move(event));
}

}  // namespace stet::run
