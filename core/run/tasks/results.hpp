#pragma once

#include "core/run/transaction.hpp"

/// Tasks' results as expressions read them (docs/workflow.md). Those of a `for_each` task's
/// elements are read only when an expression asks.
namespace stet::run {

result<value> list_of(transaction& txn, const v1::Fan& fan);
/// An element that never finished counts as cancelled.
v1::TaskFinished element_result(transaction& txn, const v1::Fan& fan, std::uint64_t index);
/// One of the fields that expressions read under `tasks.NAME`.
result<value> result_field(transaction& txn, const workflow::task& task, const std::string& field);
/// Each element's evidence, as lists.
std::vector<v1::Evidence> gather_evidence(transaction& txn, const workflow::task& task,
                                          const v1::Fan& fan);

}  // namespace stet::run
