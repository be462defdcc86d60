#pragma once

#include "actors/maintenance/migration.hpp"

/// Every team has a queue of ideas, a track record and an operator's mailbox. So another log's
/// cannot take their place, and its events are added to theirs, each once however often it is
/// brought.
namespace stet::actors {

/// Plans the commands that add the `brought` events to this log's stream. Blocks.
result<migration> plan_merge(const node& host, const stream::key& key,
                             const std::vector<projections::update>& brought);

}  // namespace stet::actors
