#pragma once

#include "base/text.hpp"
#include "core/analysis/check.hpp"

/// The checker's own parts.
namespace stet::analysis {

struct inspection {
  const workflow::model& flow;
  exploration map;
  findings found;
  /// Those that have been reported as having no way out.
  std::set<const workflow::state*> trapped;

  template <class... Parts>
  void report(const char* code, bool is_error, workflow::place at, path steps,
              const Parts&... message) {
    found.push_back({code, is_error, at, cat(message...), std::move(steps)});
  }
};

// loops.cpp
void find_traps(inspection& in);
void find_unbounded_loops(inspection& in);

// dead_parts.cpp
void find_unreachable_states(inspection& in);
void find_idle_routes(inspection& in);
void find_misspelt_events(inspection& in);

// idle_work.cpp
void find_idle_acceptance(inspection& in);
void find_lost_comments(inspection& in);

// acceptance.cpp
void check_ways_to_acceptance(inspection& in);
void check_contract(inspection& in);
bool can_accept(const exploration& map);

}  // namespace stet::analysis
