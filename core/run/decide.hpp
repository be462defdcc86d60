#pragma once

#include "core/run/state.hpp"

/// A run's `decide` and `evolve`. The rules are in this folder and those below it.
namespace stet::run {

/// What a decision on a run gives, beside its events.
struct consequences {
  /// The tasks that a claim won.
  std::vector<std::string> granted;
  /// The numbers of the routes that it has followed.
  std::vector<std::size_t> followed;
  /// The workflow from now on, if an amendment, a plan or a fork has changed it.
  workflow::model_ptr flow;
};

struct decision : stream::decision<state>, consequences {};

[[nodiscard]] decision decide(const state& run, const action& command, const context& context);
/// Applies a recorded event. It needs no workflow.
void evolve(state& run, const v1::Event& event, stream::index_entries& entries);

}  // namespace stet::run
