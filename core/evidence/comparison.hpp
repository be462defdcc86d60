#pragma once

#include <string>

#include "core/evidence/contract.hpp"
#include "core/evidence/reading.hpp"

/// Holds measurements against a baseline's. docs/comparison.md gives the method and its error
/// rates.
namespace stet::evidence {

struct comparison {
  /// `result`, or `reason` if there is none; and the same for each of `metrics`, with its `ratio`.
  value facts;
  /// The facts in one line, the worst metrics first.
  std::string summary;
};

comparison compare(const comparison_terms& terms, const samples& baseline, const samples& current);

/// Samples as they are stored with evidence, and back.
value to_value(const samples& metrics);
samples samples_in(const value& stored);

}  // namespace stet::evidence
