#pragma once

#include "core/run/transaction.hpp"

/// Evidence, failures that stand, verdicts, and the guard on `accepted` (docs/contract.md).
namespace stet::run {

void record_evidence(transaction& txn, const std::string& subject, std::vector<v1::Evidence> all);
/// Records each claim that healthy evidence makes false, judged or not, and whatever the rest of
/// its evidence may be: otherwise a flaky test could be rerun until it passed. `fresh` has just
/// come in.
void weigh_claims(transaction& txn, const std::string& subject,
                  const std::set<std::string>& fresh = {});
v1::Judgment judge_now(transaction& txn);

/// Why the work may not be approved as it stands, if it may not. `judged` is made afresh.
std::optional<std::string> bar_to_approval(transaction& txn, v1::Judgment& judged);
/// Why the work may not be accepted, if it may not. It counts the role `approving`, if any, as
/// having approved. `judged` is made afresh.
std::optional<std::string> bar_to_acceptance(transaction& txn, v1::Judgment& judged,
                                             const std::string& approving);
std::vector<std::string> awaited_approvers(const transaction& txn);
/// Records a judgment, unless it has no verdict or repeats the latest.
void record_judgment(transaction& txn, v1::Judgment judged);

}  // namespace stet::run
