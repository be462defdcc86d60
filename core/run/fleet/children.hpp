#pragma once

#include "core/run/transaction.hpp"

/// Child runs, and what they and their parents tell each other.
///
namespace stet::run {

void begin_child(transaction& txn, const workflow::task& task, const std::string& name);
void advance_child(transaction& txn, const std::string& task);
/// Takes a letter from the run's parent, or from one of its children.
status receive_from_family(transaction& txn, const v1::Letter& letter);
/// The letter that was to start a child has been refused.
void give_up_on_child(transaction& txn, const v1::Letter& start, const std::string& refusal);
/// The command that a parent's letter is to its child, whose workflow is `definition`.
start start_of_child(const v1::Letter::Start& letter, std::string definition,
                     const workflow::model& flow);

}  // namespace stet::run
