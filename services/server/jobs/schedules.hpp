#pragma once

#include "services/server/jobs/loopback_client.hpp"

namespace stet::server {

/// Takes each of this node's schedules one step on. Of the firings that were missed, only the last
/// counts. Each step is in the log before the next, and a run's id follows from its time, so a
/// firing starts one run whichever nodes fail.
void fire_schedules(const loopback_client& loopback);

}  // namespace stet::server
