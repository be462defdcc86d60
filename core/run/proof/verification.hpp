#pragma once

#include "core/run/transaction.hpp"

/// A verification judges a tree that was made elsewhere, its *proposal*, under a workflow that was
/// written for agents. It runs no agent and no effect, and as a rule waits for nobody
/// (docs/git.md).
namespace stet::run {

/// Settles a task that a verification does not run, and tells whether it was one.
bool settle_for_verification(transaction& txn, const workflow::task& task, const std::string& name);

/// Takes the step, if any, that only a verification has, and tells whether there was one.
bool advance_verification(transaction& txn);

}  // namespace stet::run
