#pragma once

#include "base/result.hpp"
#include "base/units.hpp"
#include "stet/v1/teams.pb.h"

/// When a schedule fires, in its time zone. A time of day that a change of the clocks skips fires
/// as they change, and one that comes twice fires once; a schedule for every hour just goes on. The
/// first use of a zone reads its file.
namespace stet::api {

result<time_us> next_firing(const v1::Schedule& schedule, time_us after);
/// The last firing that lies after `after` and not after `now`, or zero.
result<time_us> latest_firing(const v1::Schedule& schedule, time_us after, time_us now);

}  // namespace stet::api
