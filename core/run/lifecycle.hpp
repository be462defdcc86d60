#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

status start_run(transaction& txn, const start& command);
status pause_run(transaction& txn, const pause& asked);
status resume_run(transaction& txn, const resume& asked);
status cancel_run(transaction& txn, const cancel& command);
status erase_run(transaction& txn, const erase& command);
status end_for_overflow(transaction& txn, const overflow& command);
result<v1::RunStarted> describe_start(transaction& txn, const start& command);
status check_hidden_was_sent(const workflow::model& flow);
/// Records those that are of one of the run's own claims.
void inherit_failures(transaction& txn, const std::vector<v1::Failure>& failures);
void block_for_gaps(transaction& txn);
void end_run(transaction& txn, v1::Outcome outcome, const std::string& reason,
             const std::string& exhausts = "");
void end_if_stopped(transaction& txn);
error refusal_of_ended(const state& run);
error refusal_of_paused(const state& run);

}  // namespace stet::run
