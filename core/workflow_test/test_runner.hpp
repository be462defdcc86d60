#pragma once

#include "core/workflow_test/script.hpp"

namespace stet::workflow_test {

struct test_result {
  /// The states that the run entered, and its end or `waiting`.
  std::vector<std::string> path;
  std::string outcome;
  std::string reason;
  /// The numbers of the routes that it took.
  std::set<std::size_t> followed;
  /// How it fell short of its script; none if it passed.
  std::vector<std::string> faults;
};

/// Runs one test, with the engine's own `decide` and scripted results.
test_result run_test(const workflow::model_ptr& flow, const script& test, const limits& bounds);

}  // namespace stet::workflow_test
