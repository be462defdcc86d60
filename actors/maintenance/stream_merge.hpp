#pragma once

#include "actors/maintenance/migration.hpp"

/// Every team has a queue of ideas, a track record and an operator's mailbox. So another log's
/// cannot take their place, and its events are added to theirs, each once however often it is
/// brought.
namespace stet::actors {


/// Blocks.
result<migration> plan_merge(const node& on, const stream::key& stream,
                             const std::vector<projections::update>& brought);

}  // namespace stet::actors
