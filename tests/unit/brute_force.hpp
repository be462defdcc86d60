#pragma once

#include <set>

#include "core/workflow/model.hpp"

namespace stet::testing {

/// All that the runs of a workflow can do, found by trying every result, event and timeout on the
/// real `decide` and `evolve`. It shares nothing with core/analysis.
struct behaviour {
  std::set<std::string> states;
  /// Routes, by their numbers: all that are taken, and those by which an engine event makes for
  /// `accepted` with no judgment since the last edit.
  std::set<std::size_t> routes;
  std::set<std::size_t> unjudged_acceptances;
  /// The states in which a run can find itself with no way to any end.
  std::set<std::string> traps;
};

behaviour search_by_brute_force(const workflow::model_ptr& flow);

}  // namespace stet::testing
