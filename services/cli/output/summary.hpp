#pragma once

#include "services/cli/output/terminal.hpp"
#include "services/narration/narration.hpp"

/// Where a run stands, in words.
namespace stet::cli {

/// Returns a run's outcome, or for an open run what it is doing.
cell standing_of(const v1::Run& run);

/// Returns where a run is: "in `review`", or "before its first state".
std::string place_of(const v1::Run& run);

/// Returns the names of the events that the question may be answered with.
std::vector<std::string> events_of(const v1::Question& question);

/// Returns the command by which a person moves the run on, in a phrase; empty if none is needed.
std::string next_move(const v1::Run& run);

/// Returns how to give a worker to the run's tasks that lack one; empty if none does.
std::string lack_of_workers(const v1::Run& run);

/// How many elements of a `for_each` have finished, and how many must before its task ends.
struct fan_progress {
  std::uint64_t done = 0;
  std::uint64_t goal = 0;
};
fan_progress fan_progress_of(const v1::Fan& fan);

/// The counts of a `for_each`, and the time that the rest will take at its pace so far.
std::string progress_of(const v1::Run::Task& task, std::int64_t now);

/// A row for each task, with its time and its last line or its reason.
std::vector<row> task_rows(const std::vector<const v1::Run::Task*>& tasks, std::int64_t now);

/// Returns a row for each finding, claim and warning; none before the first judgment.
std::vector<row> verdict_rows(const v1::Judgment& judged);

/// Returns a claim's result and its note, such as who waived it and why.
std::string result_of(const v1::JudgedClaim& claim);

/// The subject and the claim of each failure that the latest verdict does not show.
std::vector<row> failure_rows(const v1::Run& run);

/// The latest verdict with its reasons, and the earlier failures, in whole lines.
std::string verdict_of(const v1::Run& run, const v1::Judgment& judged, const palette& paint);

/// A run as `status` shows it, in whole lines.
std::string summary_of(const v1::Run& run, const palette& paint, std::int64_t now);

/// Whether it is open, and waits for no person and no event.
bool is_at_work(const v1::Run& run);

}  // namespace stet::cli
