#pragma once

#include "core/run/transaction.hpp"

/// An agent as a state's decider. Its question is a task, and its answer goes the way of any named
/// event, so it can take no route that the matrix does not open.
///
namespace stet::run {

/// Asks the state's deciding agent, and acts on its answer.
bool pursue_decision(transaction& txn);

}  // namespace stet::run
