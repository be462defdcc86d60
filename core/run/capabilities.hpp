#pragma once

#include <string>
#include <vector>

#include "stet/v1/api.pb.h"

namespace stet::run {

/// Every task of a run with hidden files requires this. Stet's own worker offers it unasked, and a
/// worker that knows nothing of such files does not.
inline constexpr const char* hiding_capability = "stet/hides-files";

/// What the best of a queue's workers lacks. A queue with no worker has no gap: its tasks wait.
std::vector<std::string> gap_among(const std::vector<v1::Worker>& workers, const std::string& queue,
                                   const std::vector<std::string>& required);

}  // namespace stet::run
