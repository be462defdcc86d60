#pragma once

#include "services/api/call_context.hpp"

namespace stet::api {

/// What a stream of any kind shows as a run, for a caller that watches it.
v1::Run describe_head(const stream::state& state);

/// A run as the API shows it, without its tasks.
v1::Run summarize(const run::state& state);

/// Clears an erased run's references to artifacts, which are gone.
void drop_artifacts(v1::Run& run);

/// A run with its evidence and its tasks.
v1::Run describe(const run::state& state);

/// A run with its evidence, its tasks, their latest output, and whether they have workers. It may
/// ask the dispatcher's node, and does not block.
void describe(const call_context& call, const run::state& state, reply<v1::Run> done);

}  // namespace stet::api
