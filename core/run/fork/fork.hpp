#pragma once

#include <vector>

#include "core/run/transaction.hpp"

/// What a fork inherits from its source, and which tasks it begins again (docs/history.md).
namespace stet::run {

/// Whether the event belongs with the result before it.
bool completes_a_result(const v1::Event& event);

/// How many of a run's events a fork has, if it is asked for at the event `sequence`, or with zero,
/// for all. No result is parted from its evidence or its edit, and no end, or what led straight to
/// one, is inherited.
std::size_t cut_for_fork(const std::vector<v1::Event>& history, std::uint64_t sequence);

/// An event of the run `source`, as the fork `id` has it.
v1::Event inherited(v1::Event event, const std::string& source, const std::string& id);

/// The failures that came after the cut.
std::vector<v1::Failure> failures_after(const std::vector<v1::Event>& history, std::size_t cut);

status fork_run(transaction& txn, const fork& command);

}  // namespace stet::run
