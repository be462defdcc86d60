#pragma once

#include "services/audit/past_run.hpp"

namespace stet::audit {

/// What the events of other runs say of this one.
struct kin {
  /// What each child came to.
  std::map<std::string, v1::Letter::Report> children;
  /// Those that its parent passed on, if that has been audited.
  std::optional<std::vector<v1::Failure>> failures;
};

struct derivation {
  run::decision made;
  /// The run did this by itself, and may have left the rest to its next batch.
  bool is_unprompted = false;
};

/// Finds the cause of the event at `at`, and gives all that the engine's own rules make of that
/// cause, on a run that has had the events before it. A cause is a worker's result, a person's
/// move, a child's end, or else what the run does by itself. A cause that cannot be is a refusal.
result<derivation> derive(past_run& run, library& books, const history& events, std::size_t at,
                          const kin& others);

/// Whether the engine may have recorded this for a cause that the log does not hold, such as a
/// worker that was lacking. No such event lets work count.
bool only_stops_work(const v1::Event& event, const run::state& before);

}  // namespace stet::audit
