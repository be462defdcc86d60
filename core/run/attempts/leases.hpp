#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

status claim_tasks(transaction& txn, const claim& command);
status finish_attempt(transaction& txn, const finish& command);
status release_attempts(transaction& txn, const release& command);
status expire_attempt(transaction& txn, const expire& command);

void begin_attempt(transaction& txn, const std::string& name, const std::vector<v1::Label>& labels);
/// Ends an attempt with no retry spent, so that its task starts afresh.
void restart_attempt(transaction& txn, const std::string& task, const std::string& reason);

}  // namespace stet::run
