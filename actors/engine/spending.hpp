#pragma once

#include "actors/engine/node.hpp"

namespace stet::actors {

/// What a team has spent in this calendar month. It reads the projections, and so blocks.
result<v1::Spend> spent_this_month(const node& host, const std::string& team);

}  // namespace stet::actors
