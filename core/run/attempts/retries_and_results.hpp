#pragma once

#include "core/run/transaction.hpp"

/// Which ends of an attempt are retried, and which are the task's result (docs/guarantees.md).
namespace stet::run {

/// Turns the end of an attempt into a retry or the task's result.
void settle(transaction& txn, const finish& result);
/// Records an edit that does not become the subject, for `stet diff`.
void keep_edit(transaction& txn, const finish& result);
/// Fills in where each piece of evidence comes from: the task, and the visit, number and subject of
/// its latest attempt. Adds the finding `stale` if the task's `gets` were made on another subject.
void attribute(std::vector<v1::Evidence>& all, const v1::TaskRow& row, const workflow::task& task);

}  // namespace stet::run
