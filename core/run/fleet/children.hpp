#pragma once

#include "core/run/transaction.hpp"

/// Child runs, and what they and their parents tell each other (docs/fleets.md).
namespace stet::run {

/// Starts the task's child, or gives why the task must fail.
status begin_child(transaction& txn, const workflow::task& task, const std::string& name);
/// Fails the task if its child has timed out, or else grants the child the tasks that it asks for.
/// Gives false if the batch is full.
bool advance_child(transaction& txn, const std::string& task);
/// Takes a letter from the run's parent, or from one of its children.
status receive_from_family(transaction& txn, const v1::Letter& letter);
/// Fails the task of a child whose `start` letter was refused.
void give_up_on_child(transaction& txn, const v1::Letter& start, const std::string& refusal);
/// The command that starts a child, from its parent's letter. `definition` is the child's workflow.
start start_of_child(const v1::Letter::Start& letter, std::string definition,
                     const workflow::model& flow);

}  // namespace stet::run
