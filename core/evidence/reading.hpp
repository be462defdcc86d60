#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/value/value.hpp"

namespace stet::evidence {

struct failing_case {
  std::string name;
  std::string message;
};

/// Counted from the cases themselves, never from a report's headers.
struct test_results {
  std::uint64_t passed = 0;
  std::uint64_t skipped = 0;
  /// Passed only when run again; these count as passed too.
  std::uint64_t flaky = 0;
  std::vector<failing_case> failures;
  /// Errors and failures that belong to no case.
  std::vector<std::string> strays;
};

/// What the reports of one piece of evidence say. A format's reader adds to it, file by file.
struct reading {
  std::uint64_t reports = 0;
  std::optional<test_results> tests;
  std::vector<value> documents;
  /// Why a report is absent or empty, and why one does not parse.
  std::vector<std::string> missing;
  std::vector<std::string> malformed;
};

}  // namespace stet::evidence
