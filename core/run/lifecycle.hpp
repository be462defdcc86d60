#pragma once

#include "core/run/transaction.hpp"

/// How a run starts, is paused, resumed and cancelled, ends, and is erased (docs/concepts.md).
namespace stet::run {

/// Starts the run. If it exists with the same workflow, inputs and files, nothing is recorded.
status start_run(transaction& txn, const start& command);
status pause_run(transaction& txn, const pause& command);
status resume_run(transaction& txn, const resume& command);
status cancel_run(transaction& txn, const cancel& command);
status erase_run(transaction& txn, const erase& command);
status end_for_overflow(transaction& txn, const overflow& command);
result<v1::RunStarted> describe_start(transaction& txn, const start& command);
status check_hidden_was_sent(const workflow::model& flow);
/// Records each of the failures that is about a claim of the run's own contract.
void inherit_failures(transaction& txn, const std::vector<v1::Failure>& failures);
/// Ends the run `blocked` if no worker could take one of its required tasks.
void block_for_gaps(transaction& txn);
void end_run(transaction& txn, v1::Outcome outcome, const std::string& reason,
             const std::string& exhausts = "");
/// Ends a run that is being cancelled, once its attempts and children have stopped or time is up.
void end_if_stopped(transaction& txn);
error refusal_of_ended(const state& run);
error refusal_of_paused(const state& run);

}  // namespace stet::run
