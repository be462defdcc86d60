#pragma once

#include "base/result.hpp"
#include "stet/v1/api.pb.h"

namespace stet {

/// Checks a worker's queues, offers and labels: the server does on every call, and a worker before
/// its first.
status check_offer(const v1::Worker& worker);

}  // namespace stet
