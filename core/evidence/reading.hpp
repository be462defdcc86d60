#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/value/value.hpp"
#include "stet/v1/common.pb.h"

namespace stet::evidence {

struct failing_case {
  std::string name;
  std::string message;
  /// It is no case of its own, but stands in for those that did not load.
  bool is_stand_in = false;
};

/// Counted from the cases themselves, never from a report's headers.
struct test_results {
  std::uint64_t passed = 0;
  std::uint64_t skipped = 0;
  /// The names of the first few thousand skipped cases.
  std::vector<std::string> skipped_names;
  /// Passed only when run again; these count as passed too.
  std::vector<std::string> flaky;
  std::vector<failing_case> failures;
  /// The cases that passed or failed, less the failures that only stand in for cases.
  std::deque<std::string> ran;
  /// Modules that failed to load. The names of their cases start with these, and a dot.
  std::vector<std::string> unloaded;
  /// Go's packages that failed outside their tests. Each is among the strays too.
  std::vector<failing_case> failed_packages;
};

/// A line that the application under test wrote about itself.
struct truth_event {
  std::string name;
  /// Zero if it names none.
  std::uint64_t cycle = 0;
  std::optional<double> ms;
};

/// One thing that a static analyser found.
struct remark {
  std::string rule;
  std::string level;
  std::string message;
  std::string file;
  std::uint64_t line = 0;
};

struct covered_file {
  struct branching {
    std::uint32_t taken = 0;
    std::uint32_t all = 0;
  };
  /// Whether each line ran.
  std::map<std::uint64_t, bool> lines;
  std::map<std::string, branching> branches;
};

using samples = std::map<std::string, std::vector<double>>;
using labels = std::map<std::string, std::string>;

/// What the reports of one piece of evidence say. A format's reader adds to it, file by file.
struct reading {
  std::uint64_t reports = 0;
  /// Roughly the memory that all this takes.
  std::uint64_t weight = 0;

  test_results tests;
  std::vector<value> documents;
  std::deque<truth_event> events;
  /// The nonces that the events carry, each with its first line; an empty one for events with none.
  std::map<std::string, std::uint64_t> nonces;
  /// Measurements, in milliseconds.
  samples metrics;
  evidence::labels labels;
  std::deque<remark> remarks;
  std::map<std::string, covered_file> coverage;
  std::vector<v1::Artifact> files;

  /// Why a report is absent or empty, does not parse, is not this attempt's work, or tells of no
  /// analysis.
  std::vector<std::string> missing;
  std::vector<std::string> malformed;
  std::vector<std::string> stale;
  std::vector<std::string> idle;
  /// Errors and failures that belong to no case.
  std::vector<std::string> strays;

  /// Whether it shows why its command would exit non-zero.
  bool shows_failure() const { return !tests.failures.empty() || !remarks.empty(); }
};

}  // namespace stet::evidence
