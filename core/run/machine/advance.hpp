#pragma once

#include "core/run/transaction.hpp"

namespace stet::run {

/// Does all that follows from the state and the time, until the run must wait.
void advance(transaction& txn);

}  // namespace stet::run
