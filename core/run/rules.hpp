#pragma once

#include "core/run/draft.hpp"

/// The rules of a run, one file to a subject. They are `decide`'s own parts.
namespace stet::run {

// lifecycle.cpp
status on(draft& to, const start& asked);
status on(draft& to, const pause& asked);
status on(draft& to, const resume& asked);
status on(draft& to, const cancel& asked);
void end_run(draft& to, v1::Outcome outcome, const std::string& reason);
void end_if_stopped(draft& to);
error refusal_of_ended(const state& run);

// attempts.cpp
status on(draft& to, const claim& asked);
status on(draft& to, const finish& asked);
status on(draft& to, const release& asked);
status on(draft& to, const expire& asked);

// signals.cpp
status on(draft& to, const signal& asked);
error refusal_of(const v1::SignalIgnored& ignored);

// advance.cpp: does all that follows from the state and the time, until the run must wait.
void advance(draft& to);

// task_graph.cpp
struct graph_progress {
  bool joined = false;
  /// A required task that has failed.
  const v1::TaskRow* failed = nullptr;
  /// The batch filled before every free task was queued.
  bool cut_short = false;
};
graph_progress schedule_tasks(draft& to);

// brief.cpp
result<v1::Brief> render_brief(draft& to, const workflow::task& task);

// proof.cpp
void record_evidence(draft& to, const std::string& subject, std::vector<v1::Evidence> all);
v1::Judgment judge_now(draft& to);

/// Why the run may not be accepted as it stands, if it may not. `judged` is made afresh.
std::optional<std::string> bar_to_acceptance(draft& to, v1::Judgment& judged);
void record_judgment(draft& to, v1::Judgment judged);

}  // namespace stet::run
