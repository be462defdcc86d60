#pragma once

#include <string>
#include <vector>

#include "services/cli/terminal.hpp"
#include "stet/v1/api.pb.h"

/// Runs and events in words. What it gives as cells is made plain when it is tabulated.
namespace stet::cli {

struct narrated {
  cell line;
  /// Worth showing to someone who watches the run.
  bool notable = true;
};

narrated narrate(const v1::Event& event);

/// The outcome, or for an open run what it is doing.
cell standing_of(const v1::Run& run);

/// What to do next, and who can; empty while the run goes on by itself.
std::string next_move(const v1::Run& run);

/// Says so if tasks need a worker and have none, and how to give them one.
std::string lack_of_workers(const v1::Run& run);

/// A row for each task, with its time and its last line or its reason.
std::vector<row> task_rows(const std::vector<const v1::Run::Task*>& tasks, std::int64_t now);

/// The verdict and its reasons; none before the first judgment.
std::vector<row> verdict_rows(const v1::Judgment& judged);

/// A run as `status` shows it, in whole lines.
std::string summary_of(const v1::Run& run, const palette& paint);

}  // namespace stet::cli
