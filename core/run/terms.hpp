#pragma once

#include "core/run/transaction.hpp"

/// What a team's policy holds a run, and the people in it, to (docs/teams.md).
namespace stet::run {

/// The terms of a run that starts now. It refuses a root that the team's policy does not allow.
result<v1::Terms> terms_for(transaction& txn, const start& command);
/// Whether the task has an effect that a person must allow.
bool needs_permission(const state& run, const workflow::task& task);
/// The principal of the task's worker, or else of the command's sender. The server's owner has
/// none.
std::string principal_of(const transaction& txn, const std::optional<v1::AttemptId>& task);
/// Refuses `move` to a principal that has edited the work.
status check_is_no_author(const state& run, const std::string& principal, std::string_view move);

}  // namespace stet::run
