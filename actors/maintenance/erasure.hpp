#pragma once

#include "actors/engine/node.hpp"

/// Erasing a run is an event, and a sweep then removes what only such runs name.
namespace stet::actors {

/// Erases the descendants that an erasure was to take with it. It blocks.
status finish_erasures(const node& host, const std::string& team);

/// Erases this node's runs that ended longer ago than their retention, and sweeps where that is
/// due. Whoever has erased a run since `erased_before` is about to sweep. It blocks.
status tend_store(const node& host, time_us erased_before);

/// The shorter of the team's retention and the server's; `duration::max()` for ever.
duration retention_under(const team::settings& team, const limits& bounds);

bool is_erasable(const v1::ListedRow& run, time_us ended_before);

}  // namespace stet::actors
