#pragma once

#include "core/run/transaction.hpp"

/// Tasks with `for_each` (docs/fleets.md). Only the elements that are under way, and a few to come,
/// have rows, so a step costs the same however long the list is.
namespace stet::run {

void begin_elements(transaction& txn, const workflow::task& task);
bool advance_elements(transaction& txn, const workflow::task& task);

}  // namespace stet::run
