#pragma once

#include "core/run/state.hpp"
#include "stet/v1/api.pb.h"

/// A run's state as the API shows it.
namespace stet::run_view {

/// What a stream of any kind shows as a run, for a caller that watches it.
v1::Run describe_head(const stream::state& state);

/// A run without its tasks.
v1::Run summarize(const run::state& state);

/// Clears an erased run's references to artifacts, which are gone.
void drop_artifacts(v1::Run& run);

/// A run with its evidence and its tasks.
v1::Run describe(const run::state& state);

}  // namespace stet::run_view
