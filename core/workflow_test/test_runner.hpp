#pragma once

#include "core/workflow_test/script.hpp"

namespace stet::rehearsal {

struct performance {
  /// The states that the run entered, and its end or `waiting`.
  std::vector<std::string> path;
  std::string outcome;
  std::string reason;
  /// The numbers of the routes that it took.
  std::set<std::size_t> followed;
  /// How it fell short of its script; none if it passed.
  std::vector<std::string> faults;
};

/// Plays a script to the engine's own rules.
performance rehearse(const workflow::model_ptr& flow, const script& test, const limits& bounds);

}  // namespace stet::rehearsal
