#pragma once

#include "core/analysis/exploration.hpp"

namespace stet::analysis {

struct finding {
  std::string code;
  /// A run can surely come to the fault. Where a guard decides, it is a warning.
  bool is_error = false;
  workflow::place at;
  std::string message;
  /// A shortest path that shows the fault, if it lies on any.
  analysis::path path;
};

using findings = std::vector<finding>;

/// Explores a workflow, and those that it can start. Returns the findings, errors first.
findings check(const workflow::model& flow, const workflow::by_name<workflow::model_ptr>& children);

/// A path as `implement -done-> verify -passed-> accepted`, without the middle of a long one.
std::string spell(const path& steps);

}  // namespace stet::analysis
