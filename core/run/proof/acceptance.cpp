#include "core/run/proof/acceptance.hpp"

#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/run/machine/scope.hpp"
#include "core/run/quotations.hpp"
#include "core/subject/edit.hpp"

namespace stet::run {
namespace {

/// Whether a task of this visit is yet to replace evidence from an earlier one. A claim must not be
/// held to a mix of old and new reports that no visit made.
bool is_being_replaced(const transaction& txn, const v1::Evidence& latest) {
  bool awaited = false;
  for (const workflow::task* task : txn.here().tasks) {
    if (std::ranges::count(task->evidence, latest.name(), &evidence::source::name) == 0) continue;
    if (task->name == latest.task() && latest.visit() == txn.run().visit()) return false;
    const v1::TaskRow& row = txn.run().tasks[task->name];
    awaited = awaited || row.visit() != txn.run().visit() || is_unfinished(row);
  }
  return awaited;
}

/// The healthy evidence about a subject, and the lists that have healthy elements.
std::set<std::string> trusted_about(const transaction& txn, const std::string& subject) {
  std::set<std::string> names;
  if (subject == txn.subject().digest() && subject::trespasses(txn.subject())) return names;
  for (const auto& row : txn.run().evidence) {
    const v1::Evidence& latest = row->evidence();
    if (latest.subject() == subject && (latest.findings().empty() || latest.partly_healthy()) &&
        !row->outdated() && !is_being_replaced(txn, latest)) {
      names.insert(row->name());
    }
  }
  return names;
}

void note_flakiness(transaction& txn, const evidence::claim& claim,
                    const std::string& stored_failure) {
  v1::Failure earlier;
  earlier.ParseFromString(stored_failure);
  const v1::Failure now = evidence::failure_of(claim, earlier.subject(), {}, txn);
  v1::FlakinessSeen seen;
  seen.set_claim(claim.name);
  seen.set_subject(earlier.subject());
  for (const std::string& name : earlier.cases()) {
    if (std::ranges::count(now.cases(), name) == 0) seen.add_cases(name);
  }
  txn.record(std::move(seen));
}

void check_condition(transaction& txn, const evidence::source& source, v1::Evidence& made) {
  if (!source.healthy || !made.findings().empty()) return;
  health_scope names(txn, made);
  v1::Check checked =
      expression::check(*source.healthy, names, txn.bounds(), {txn.run().rules(), true});
  if (checked.holds()) return;
  if (!source.hidden.empty()) remove_quotes(checked, "(hidden)");
  if (txn.cuts_quotes()) remove_quotes(checked);
  const bool evaluated = checked.error().empty();
  *made.add_findings() = evidence::finding(
      "condition", evaluated ? v1::OWNER_AUTHOR : v1::OWNER_CONTRACT, source.name,
      cat("it is healthy only if `", checked.expression(),
          evaluated ? "`, but " : "`, which cannot be evaluated: ", expression::explain(checked)));
}

/// A list that is healthy at last, but with the elements that were healthy before. A claim that
/// could not be evaluated beside an unhealthy one must not get a second roll of the others.
std::optional<value> with_earlier_elements(transaction& txn, const v1::Evidence& made) {
  const v1::EvidenceRow& row = txn.run().evidence[made.name()];
  if (!row.evidence().partly_healthy() || row.outdated() || !made.findings().empty() ||
      row.evidence().subject() != made.subject())
    return std::nullopt;
  const result<value> earlier = txn.open(row.evidence().facts());
  const result<value> now = txn.open(made.facts());
  if (!earlier || !now || earlier->items_or_none().size() != now->items_or_none().size())
    return std::nullopt;
  value::list mixed;
  std::ranges::transform(
      earlier->items_or_none(), now->items_or_none(), std::back_inserter(mixed),
      [](const value& first, const value& later) { return first.is_null() ? later : first; });
  return mixed;
}

}  // namespace

void weigh_claims(transaction& txn, const std::string& subject,
                  const std::set<std::string>& fresh) {
  const std::set<std::string> trusted = trusted_about(txn, subject);
  for (const evidence::claim& claim : txn.flow().contract.claims) {
    const auto reads = [&](const std::string& name) { return claim.reads.contains(name); };
    if (std::ranges::none_of(trusted, reads) || !(claim.at.empty() || claim.at == txn.run().at()))
      continue;
    v1::Check checked = txn.check(claim, trusted);
    if (!checked.error().empty() || (checked.holds() && std::ranges::none_of(fresh, reads)))
      continue;

    const std::optional<std::string> failed_before =
        txn.look_up(failure_key(txn.run(), subject, claim.name));
    if (checked.holds() && failed_before) note_flakiness(txn, claim, *failed_before);
    if (checked.holds() || failed_before) continue;
    v1::ClaimFailed failed;
    *failed.mutable_failure() = evidence::failure_of(claim, subject, std::move(checked), txn);
    txn.record(std::move(failed));
  }
}

void record_evidence(transaction& txn, const std::string& subject, std::vector<v1::Evidence> all) {
  std::set<std::string> fresh;
  std::map<std::string, value> supposed;
  for (v1::Evidence& made : all) {
    // An amendment may have dropped it, or its task, since it was examined.
    const auto source = txn.flow().contract.sources.find(made.name());
    if (source == txn.flow().contract.sources.end()) continue;
    const evidence::source& of = source->second;
    if (std::ranges::count(of.tasks, made.task()) == 0) continue;
    if (txn.run().measuring() && !(of.needs_base() && of.tasks.back() == made.task())) continue;
    check_condition(txn, of, made);
    fresh.insert(made.name());
    if (auto mixed = with_earlier_elements(txn, made)) supposed[made.name()] = *std::move(mixed);
    v1::EvidenceRecorded recorded;
    *recorded.mutable_evidence() = std::move(made);
    txn.record(std::move(recorded));
  }
  if (txn.run().measuring()) return;
  if (!supposed.empty()) {
    txn.supposed = std::move(supposed);
    weigh_claims(txn, subject);
    txn.supposed.clear();
  }
  weigh_claims(txn, subject, fresh);
}

v1::Judgment judge_now(transaction& txn) {
  v1::Judgment judged =
      evidence::judge(txn.flow().contract, {txn.here().name, txn.here().judged}, txn);
  // Evidence that was to be replaced is not, if its task was skipped.
  if (judged.verdict() != v1::VERDICT_PASSED) weigh_claims(txn, judged.subject());
  return judged;
}

std::optional<std::string> bar_to_approval(transaction& txn, v1::Judgment& judged) {
  const evidence::contract& terms = txn.flow().contract;
  if (std::ranges::all_of(terms.claims, &evidence::claim::optional)) {
    return "the contract has no mandatory claim, so nothing is proved";
  }
  judged = evidence::judge(terms, {}, txn);
  if (judged.verdict() != v1::VERDICT_PASSED) return evidence::reason_for(judged);
  const auto is_proved = [](const v1::JudgedClaim& claim) {
    return !claim.optional() && claim.result() == v1::CLAIM_RESULT_HOLDS;
  };
  if (std::ranges::none_of(judged.claims(), is_proved))
    return "every mandatory claim is waived or skipped, so nothing is proved";
  return std::nullopt;
}

std::vector<std::string> awaited_approvers(const transaction& txn) {
  return lacking(txn.flow().contract.approvers, txn.run().place->approvals());
}

std::optional<std::string> bar_to_acceptance(transaction& txn, v1::Judgment& judged,
                                             const std::string& approving) {
  if (txn.run().is_verification() && txn.subject().digest() != txn.run().origin->proposal())
    return "the workflow has not judged the tree that was to be verified; lead it through a task "
           "that may `edit` first";
  if (auto bar = bar_to_approval(txn, judged)) return bar;
  std::vector<std::string> awaited = awaited_approvers(txn);
  std::erase(awaited, approving);
  if (awaited.empty()) return std::nullopt;
  return cat("the contract's approver `", join(awaited, "` and `"),
             "` has not approved this subject; have it send an event that `approves`");
}

void record_judgment(transaction& txn, v1::Judgment judged) {
  const v1::Judgment& latest = txn.run().review->judgment();
  // Wording counts here, so new words for a judgment take a new version of the rules.
  const bool is_news = txn.as_recorded(judged).SerializeAsString() != latest.SerializeAsString();
  if (!is_news || judged.verdict() == v1::VERDICT_UNSPECIFIED) return;
  v1::Judged event;
  *event.mutable_judgment() = std::move(judged);
  txn.record(std::move(event));
}

}  // namespace stet::run
