#pragma once

#include "actors/node.hpp"

/// Takes in a run from another log. Its events keep their bytes, and so their hashes.
namespace stet::actors {

/// Checks a run's whole history, an encoded Record, and gives the errand that appends what this log
/// lacks of it: no commits if it has all. It refuses another run with the same id. Blocks.
result<errand> plan_migration(const node& on, const run::key& run, const std::string& history);

/// What the commits make of a run, each on the one before.
result<std::vector<projections::update>> replay_commits(const run::key& run,
                                                        const projections::stored_run& before,
                                                        const std::vector<std::string>& commits);

}  // namespace stet::actors
