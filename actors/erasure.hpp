#pragma once

#include "actors/node.hpp"
#include "stet/v1/history_api.pb.h"

/// Artifacts are stored by their content, so runs share them. Erasing a run is an event, and a
/// sweep then removes what only such runs name. Both of these block.
namespace stet::actors {

result<v1::SweepResponse> sweep(const node& on, const std::string& team);

/// Erases this node's runs that ended longer ago than their retention, and sweeps.
/// It `owes_sweep` if an earlier pass may have stopped between the two.
status enforce_retention(const node& on, bool owes_sweep);

/// The shorter of the team's and the server's; `duration::max()` for ever.
duration retention_under(const team::settings& team, const limits& bounds);

bool is_erasable(const v1::ListedRow& run, time_us ended_before);

}  // namespace stet::actors
