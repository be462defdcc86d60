#pragma once

#include "services/audit/past_run.hpp"

namespace stet::audit {

/// What a child run came to, by its own events.
using child_ends = std::map<std::string, v1::Letter::Report>;

/// Finds the cause of the event at `at`, and gives all that the engine's own rules make of that
/// cause, on a run that has had the events before it. A cause is a worker's result, a person's
/// move, a child's end, or else what the run does by itself. A cause that cannot be is a refusal.
result<run::decision> derive(past_run& run, library& books, const history& events, std::size_t at,
                             const child_ends& children);

/// Whether the engine may have recorded this for a cause that the log does not hold, such as a
/// worker that was lacking. No such event lets work count.
bool only_stops_work(const v1::Event& event, const run::state& before);

}  // namespace stet::audit
