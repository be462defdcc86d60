#pragma once

#include "services/audit/recorded_commands.hpp"

/// Stet 0.1.0 recorded no causes. Its runs are audited by working each command out from its events.
namespace stet::audit {

/// Whether the rules must give the event again. Spending, ideas, mail, terminals and the streams
/// that are no run's stand as recorded.
bool bears_on_outcome(const v1::Event& event);

struct derivation {
  aggregates::decision made;
  /// The run did this by itself, and may have left the rest to its next batch.
  bool is_unprompted = false;
};

/// Tells the cause of the first of these events from the events, and gives what the engine's own
/// rules make of it.
result<derivation> derive_without_cause(past_stream& run, archive_cache& cache,
                                        const family& relatives, const commit& events);

/// Gives the derived event what such a log does not hold the makings of.
void take_unrecorded(v1::Event& derived, const v1::Event& recorded);

/// Whether the engine may have recorded this for a cause that the log does not hold, such as a
/// worker that was lacking. No such event lets work count.
bool only_stops_work(const v1::Event& event, const run::state& before);

}  // namespace stet::audit
