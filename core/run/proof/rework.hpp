#pragma once

#include "core/run/transaction.hpp"

/// A run that mends the work of an accepted one, which could not land (docs/git.md).
namespace stet::run {

inline constexpr std::uint32_t most_reworks = 10;
/// The code of the finding with which a rework begins.
inline constexpr std::string_view not_landed = "not_landed";

/// Adds to what was asked for all that carries over from the accepted run.
status complete_rework(v1::Rework& rework, const state& accepted, const std::string& definition);

status check_rework(const workflow::model& flow, const v1::Rework& rework);

/// In place of the first state: the work fails where it was judged, and the workflow's own routes
/// say whether its agent has another try.
void send_work_back(transaction& txn);

}  // namespace stet::run
