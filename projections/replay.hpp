#pragma once

#include "events/event_log.hpp"
#include "projections/views.hpp"

namespace stet::projections {

/// Applies all that a partition holds beyond the views' position, checking the hash chains on the
/// way, and gives the number of events. It runs only `evolve`. On empty views this is a rebuild.
result<std::uint64_t> catch_up(views& into, events::event_log& log, std::uint32_t partition);

}  // namespace stet::projections
