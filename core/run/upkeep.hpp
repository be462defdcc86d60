#pragma once

#include "core/run/state.hpp"

namespace stet::run {

/// When some mail, obligation, prompt or terminal of the stream next needs a `tick`, or zero.
time_us upkeep_time(const state& run);

}  // namespace stet::run
