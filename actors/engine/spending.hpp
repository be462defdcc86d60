#pragma once

#include "actors/engine/node.hpp"

namespace stet::actors {

/// It reads the projections, and so blocks.
result<v1::Spend> spent_this_month(const node& on, const std::string& team);

}  // namespace stet::actors
