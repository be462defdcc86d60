#pragma once

#include <string>
#include <vector>

#include "core/run/transaction.hpp"

/// What tasks require of workers, and what happens if no worker offers it (docs/workers.md).
namespace stet::run {

/// Every task of a run with hidden files requires this. Stet's own worker offers it unasked, and a
/// worker that knows nothing of such files does not.
inline constexpr const char* hiding_capability = "stet/hides-files";

/// What the best of a queue's workers lacks. A queue with no worker has no gap: its tasks wait.
std::vector<std::string> gap_among(const std::vector<v1::Worker>& workers, const std::string& queue,
                                   const std::vector<std::string>& required);

status report_lack(transaction& txn, const lack& command);
/// The plan check: the tasks that no worker could take.
std::vector<v1::Gap> find_gaps(const workflow::model& flow, const start& command);
std::string describe(const v1::Gap& gap);
/// Fails the task, or skips it if it is optional.
void finish_for_lack(transaction& txn, const v1::Gap& gap);

}  // namespace stet::run
