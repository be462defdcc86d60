#pragma once

#include "base/result.hpp"
#include "core/workflow/model.hpp"

namespace stet::workflow {

using limit_change = std::function<void(model&)>;

/// Reads one of a fork's limits, such as `usd=20`, or `visits.review=5` for a state's `max_visits`.
result<limit_change> read_limit_change(std::string_view text, const model& flow);

}  // namespace stet::workflow
