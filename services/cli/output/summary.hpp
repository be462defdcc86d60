#pragma once

#include "services/cli/narration.hpp"

/// Where a run stands, in words.
namespace stet::cli {

/// The outcome, or for an open run what it is doing.
cell standing_of(const v1::Run& run);

/// "in `review`", or that it has not got to its first state.
std::string place_of(const v1::Run& run);

/// The names of the events that are open.
std::vector<std::string> events_of(const v1::Question& question);

/// What to do next, and who can; empty while the run goes on by itself.
std::string next_move(const v1::Run& run);

/// Says so if tasks need a worker and have none, and how to give them one.
std::string lack_of_workers(const v1::Run& run);

/// How many of a fan's elements have finished, and how many must for it to join.
struct headway {
  std::uint64_t done = 0;
  std::uint64_t goal = 0;
};
headway headway_of(const v1::Fan& fan);

/// A fan's counts, and the time that the rest will take at its pace so far.
std::string progress_of(const v1::Run::Task& task, std::int64_t now);

/// A row for each task, with its time and its last line or its reason.
std::vector<row> task_rows(const std::vector<const v1::Run::Task*>& tasks, std::int64_t now);

/// The verdict and its reasons; none before the first judgment.
std::vector<row> verdict_rows(const v1::Judgment& judged);

/// `holds`, or `waived` with by whom and why, and so on.
std::string result_of(const v1::JudgedClaim& claim);

/// The subject and the claim of each failure that the latest verdict does not show.
std::vector<row> failure_rows(const v1::Run& run);

/// The latest verdict with its reasons, and the earlier failures, in whole lines.
std::string verdict_of(const v1::Run& run, const v1::Judgment& judged, const palette& paint);

/// A run as `status` shows it, in whole lines.
std::string summary_of(const v1::Run& run, const palette& paint, std::int64_t now);

}  // namespace stet::cli
