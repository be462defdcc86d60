#pragma once

#include "core/run/transaction.hpp"

/// What a team holds its runs, and its people, to.
///
namespace stet::run {

/// Refuses a root that the team's policy does not allow.
result<v1::Terms> terms_for(transaction& txn, const start& command);
/// Whether it has an effect that a person must allow.
bool needs_permission(const state& run, const workflow::task& task);
/// That of a task's worker, or else of the command's sender. The server's owner has none.
std::string principal_of(const transaction& txn, const std::optional<v1::AttemptId>& task);
status check_is_no_author(const state& run, const std::string& principal, std::string_view move);

}  // namespace stet::run
