#pragma once

#include "core/run/transaction.hpp"

/// Before its first state, a run takes from the base what its contract will hold the work against
/// (docs/contract.md).
namespace stet::run {

/// Takes a step towards the first state, and tells whether there may be another.
bool measure_base(transaction& txn);

}  // namespace stet::run
