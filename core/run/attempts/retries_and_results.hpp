#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

/// Turns the end of an attempt into a retry or the task's result.
void settle(transaction& txn, const finish& result);
/// For an attempt whose edit does not become the subject.
void keep_edit(transaction& txn, const finish& result);
/// Marks evidence as that of the row's latest attempt.
void attribute(std::vector<v1::Evidence>& all, const v1::TaskRow& row, const workflow::task& task);

}  // namespace stet::run
