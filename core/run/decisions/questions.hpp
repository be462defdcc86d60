#pragma once

#include "core/run/machine/matrix.hpp"

/// What a run asks of people, and what their answers do (docs/people.md).
namespace stet::run {

status answer_question(transaction& txn, const inbox::respond& command);
/// Asks the state's decider, and returns nothing. If the decider could do nothing, it returns why
/// nobody can go on, or an empty text if another sender still may.
std::optional<std::string> ask_decider(transaction& txn, const trigger& raised);
/// Asks a person about a task that is held.
void ask_about(transaction& txn, const std::string& name, v1::Question::Kind asking,
               const std::string& summary, const v1::Brief& brief = {});
/// Asks a person whether an attempt that was cut off had its effect.
void ask_outcome(transaction& txn, const std::string& task, const std::string& cause);
/// Sorts the state's named events into those that are open to the decider and those that are not.
/// Gives whether any is another's to send.
bool list_options(transaction& txn, const workflow::role& decider, v1::Question& question);
/// Acts on a question whose time has run out, and tells whether there was one.
bool time_out_question(transaction& txn);

}  // namespace stet::run
