#include "core/run/rules.hpp"
#include "core/run/scope.hpp"

namespace stet::run {
namespace {

/// Whether a task of this visit is yet to replace evidence from an earlier one. A claim must not be
/// held to a mix of old and new reports that no visit made.
bool is_being_replaced(const draft& to, const v1::Evidence& latest) {
  bool awaited = false;
  for (const workflow::task* task : to.here().tasks) {
    if (std::ranges::count(task->evidence, latest.name(), &evidence::source::name) == 0) continue;
    if (task->name == latest.task() && latest.visit() == to.run().visit()) return false;
    const v1::TaskRow& row = to.run().tasks[task->name];
    awaited = awaited || row.visit() != to.run().visit() || is_unfinished(row);
  }
  return awaited;
}

/// The healthy evidence about a subject.
std::set<std::string> trusted_about(const draft& to, const std::string& subject) {
  std::set<std::string> names;
  if (subject == to.subject().digest() && !to.subject().trespass().empty()) return names;
  for (const auto& row : to.run().evidence) {
    const v1::Evidence& latest = row->evidence();
    if (latest.subject() == subject && latest.findings().empty() &&
        !is_being_replaced(to, latest)) {
      names.insert(row->name());
    }
  }
  return names;
}

void note_flakiness(draft& to, const evidence::claim& claim, const std::string& subject) {
  v1::FlakinessSeen seen;
  seen.set_claim(claim.name);
  seen.set_subject(subject);
  to.record(std::move(seen));
}

/// Records each claim that healthy evidence makes false, judged or not, and whatever the rest of
/// its evidence may be: otherwise a flaky test could be rerun until it passed. `fresh` has just
/// come in.
void weigh_claims(draft& to, const std::string& subject, const std::set<std::string>& fresh) {
  const std::set<std::string> trusted = trusted_about(to, subject);
  for (const evidence::claim& claim : to.flow().contract.claims) {
    const auto reads = [&](const std::string& name) { return claim.reads.contains(name); };
    if (std::ranges::none_of(trusted, reads)) continue;
    run_scope names(to, &trusted);
    v1::Check checked = expression::check(claim.that, names, to.with().bounds);
    if (!checked.error().empty() || (checked.holds() && std::ranges::none_of(fresh, reads)))
      continue;

    const bool failed_before = to.recall(failure_key(subject, claim.name)).has_value();
    if (checked.holds() && failed_before) note_flakiness(to, claim, subject);
    if (checked.holds() || failed_before) continue;
    v1::ClaimFailed failed;
    *failed.mutable_failure() = evidence::failure_of(claim, subject, std::move(checked), to);
    to.record(std::move(failed));
  }
}

}  // namespace

void record_evidence(draft& to, const std::string& subject, std::vector<v1::Evidence> all) {
  std::set<std::string> fresh;
  for (v1::Evidence& made : all) {
    fresh.insert(made.name());
    v1::EvidenceRecorded recorded;
    *recorded.mutable_evidence() = std::move(made);
    to.record(std::move(recorded));
  }
  weigh_claims(to, subject, fresh);
}

v1::Judgment judge_now(draft& to) {
  v1::Judgment judged = evidence::judge(to.flow().contract, to);
  // Evidence that was to be replaced is not, if its task was skipped.
  if (judged.verdict() != v1::VERDICT_PASSED) weigh_claims(to, judged.subject(), {});
  return judged;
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
