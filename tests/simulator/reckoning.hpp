#pragma once

#include "core/run/state.hpp"
#include "tests/simulator/cluster.hpp"

/// What is checked once the faults have stopped.
namespace stet::simulator {

/// Each stream's, by its id.
using states = std::map<std::string, aggregates::any_state>;

/// Why some stream has neither ended nor come to wait for something that it names; or nothing.
std::optional<std::string> unrest_in(const states& all, time_us now);

/// Holds all nodes' projections against a replay of the whole log.
void check_replay(cluster& on);
void check_obligations(cluster& on, const states& all);
void check_ideas(cluster& on, const states& all);
/// Gives every tree of runs to the real audit.
void check_audits(cluster& on);

}  // namespace stet::simulator
