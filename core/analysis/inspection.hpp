#pragma once

#include "base/text.hpp"
#include "core/analysis/check.hpp"

/// The checks that `analysis::check` runs, and the state that they share.
namespace stet::analysis {

struct inspection {
  const workflow::model& flow;
  exploration map;
  findings found;
  /// The states that have been reported as having no way out.
  std::set<const workflow::state*> trapped;

  template <class... Parts>
  void report(const char* code, bool is_error, workflow::place location, path steps,
              const Parts&... message) {
    found.push_back({code, is_error, location, cat(message...), std::move(steps)});
  }
};

// loops.cpp
void find_traps(inspection& context);
void find_unbounded_loops(inspection& context);

// dead_code.cpp
void find_unreachable_states(inspection& context);
void find_idle_routes(inspection& context);
void find_misspelt_events(inspection& context);

// idle_work.cpp
void find_idle_acceptance(inspection& context);
void find_lost_comments(inspection& context);

// acceptance.cpp
void check_ways_to_acceptance(inspection& context);
void check_contract(inspection& context);
bool can_accept(const exploration& map);

}  // namespace stet::analysis
