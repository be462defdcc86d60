#pragma once

#include "services/api/call_context.hpp"

namespace stet::api {

/// Asks the dispatcher, on whichever node it is, for the team's workers. It does not block.
void find_workers(const call_context& call, reply<v1::WorkersResponse> done);

}  // namespace stet::api
