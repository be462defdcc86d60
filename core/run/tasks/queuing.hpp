#pragma once

#include "core/run/transaction.hpp"

/// How a task begins once it is free: queued, held for a person, or ended with no attempt
/// (docs/workflow.md).
namespace stet::run {

/// Queues, holds or skips a task, whether or not it has run in this visit. It does nothing if the
/// run must first be granted a task, or hear from a child that it has cut off.
void begin_task(transaction& txn, const workflow::task& task, const std::string& name);
/// The pairing that the task is to run next, or null. A source of evidence with `tests` is queued
/// again within its visit, for as long as its evidence names one (docs/change.md).
const v1::Pairing* next_pairing(const state& run, const workflow::task& task);
/// The event that queues a task, or its element `name`, with this brief.
v1::TaskQueued describe_queuing(transaction& txn, const workflow::task& task,
                                const std::string& name, v1::Brief brief);
/// Holds an effect that has yet to begin, until a person has allowed it anew.
void hold_again(transaction& txn, const std::string& task);
std::string why_gets_are_stale(const workflow::task& task);
/// The result of a task that ends with no attempt to tell of.
v1::TaskFinished result_without_attempt(const transaction& txn, const std::string& task,
                                        v1::TaskStatus status, const std::string& reason);
void fail_task(transaction& txn, const std::string& task, const std::string& reason);

}  // namespace stet::run
