#pragma once

#include "services/api/call_context.hpp"
#include "services/protocol/run_view.hpp"

namespace stet::api {

/// A run with its evidence, its tasks, their latest output, and whether they have workers. It may
/// ask the dispatcher's node, and does not block.
void describe(const call_context& call, const run::state& state, reply<v1::Run> done);

}  // namespace stet::api
