#pragma once

#include "actors/engine/node.hpp"
#include "stet/v1/history_api.pb.h"

/// Artifacts are stored by their content, so runs share them. A sweep removes those that only
/// erased runs name, and old uploads that nothing does. Both of these block.
namespace stet::actors {

result<v1::SweepResponse> sweep(const node& host, const std::string& team);

/// Whether there are old uploads, a sweep was cut off, or none has followed an erasure of before
/// that time.
result<bool> is_sweep_due(const node& host, const std::string& team, time_us erased_before);

}  // namespace stet::actors
