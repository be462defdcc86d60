#pragma once

#include "core/run/transaction.hpp"

/// How attempts are claimed, finished, released and expired (docs/guarantees.md).
namespace stet::run {

/// Starts attempts for the sender. A repeated request wins the same ones again.
status claim_tasks(transaction& txn, const claim& command);
/// Takes an attempt's result. A late one is refused, but its cost and its edit are recorded.
status finish_attempt(transaction& txn, const finish& command);
status release_attempts(transaction& txn, const release& command);
status expire_attempt(transaction& txn, const expire& command);

void begin_attempt(transaction& txn, const std::string& name, const std::vector<v1::Label>& labels);
/// Ends an attempt with no retry spent, so that its task starts afresh.
void restart_attempt(transaction& txn, const std::string& task, const std::string& reason);

}  // namespace stet::run
