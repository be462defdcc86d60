#pragma once

#include "core/run/transaction.hpp"

/// What a run does by itself: it measures the base, times out, begins tasks, judges, and raises the
/// engine's events (docs/workflow.md).
namespace stet::run {

/// Does all that follows from the state and the time, until the run must wait.
void advance(transaction& txn);

}  // namespace stet::run
