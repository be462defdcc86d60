#pragma once

#include "services/api/call.hpp"

namespace stet::api {

/// A run as the API shows it, without its tasks.
v1::Run summarize(const run::state& state);

/// The same with its tasks, their latest output, and whether they have workers.
void describe(const call& from, const run::state& state, reply<v1::Run> done);

}  // namespace stet::api
