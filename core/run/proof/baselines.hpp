#pragma once

#include <string>

#include "core/run/transaction.hpp"

/// Which measurements may serve as a baseline (docs/comparison.md). Each `why_` function returns
/// the reason against, or an empty text.
namespace stet::run {

/// Any baseline must be healthy, and of the same cohort as `current`.
std::string why_unfit(const v1::Evidence& candidate, const v1::Evidence& current);

/// Why a run that is not pinned is no baseline, by its outcome alone.
std::string why_untrusted(v1::Outcome outcome);

/// Why an ended run under the same contract is no baseline. Unless it is pinned, it must have
/// passed `why_untrusted`, and be trusted in other ways too.
std::string why_left_out(const state& candidate, const v1::Evidence& current);

/// Why the candidate measured something else than this attempt of `run`. Unless the contract has a
/// `cohort`, the machines must be of one kind.
std::string why_foreign(const state& candidate, const state& run, const v1::AttemptStarted& attempt,
                        const v1::Evidence& current);

status pin_run(transaction& txn, const pin& command);

}  // namespace stet::run
