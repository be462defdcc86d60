#pragma once

#include "bench/src/phases.hpp"

namespace stet::bench {

/// One team's time from start to claim: alone, beside a team that runs all the chains that the
/// server will take, and beside one that piles up tasks.
result<value> flood(const rig& on, const settings& set);

}  // namespace stet::bench
