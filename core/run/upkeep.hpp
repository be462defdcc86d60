#pragma once

#include "core/run/state.hpp"

namespace stet::run {

/// When some mail, obligation, prompt or terminal of the stream next needs a `tick`, or zero.
time_us upkeep_time(const state& run);

/// Whether the run has ended in a way that leaves nothing to ask its agents about.
bool is_done_with_agents(const state& run);

}  // namespace stet::run
