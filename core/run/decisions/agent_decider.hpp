#pragma once

#include "core/run/transaction.hpp"

/// An agent as a state's decider (docs/editor.md). Its question is a task, and its answer goes the
/// way of any named event, so it can take no route that the matrix does not open.
namespace stet::run {

/// Asks the state's deciding agent, or acts on its answer. Returns whether it recorded an event.
bool pursue_decision(transaction& txn);

}  // namespace stet::run
