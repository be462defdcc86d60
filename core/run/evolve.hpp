#pragma once

#include <vector>

#include "core/run/state.hpp"
#include "stet/v1/events.pb.h"

namespace stet::run {

/// Applies a recorded event, adding to `memos` what it leaves for later look-ups. Never refuses.
/// Recovery runs only this, with no workflow at hand: a shipped event's effect never changes.
void evolve(state& run, const v1::Event& event, std::vector<memo>& memos);

}  // namespace stet::run
