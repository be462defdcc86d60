#pragma once

#include "core/run/transaction.hpp"

/// Tasks with `for_each` (docs/fleets.md). Only the elements that are under way, and a few to come,
/// have rows, so a step costs the same however long the list is.
namespace stet::run {

/// Records the task's list, or gives why the task must fail.
status begin_elements(transaction& txn, const workflow::task& task);
/// Begins the next elements, and joins them when due. Gives false if the batch filled first.
bool advance_elements(transaction& txn, const workflow::task& task);

}  // namespace stet::run
