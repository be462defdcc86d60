#pragma once

#include "actors/node.hpp"

namespace stet::actors {

/// The workflow that a run goes by, with its plans; null if there is no such run. A stream that is
/// no run's has an empty one. It may block.
result<formats::workflow_ptr> workflow_of(const node& on, const run::key& run,
                                          const run::state& state);

}  // namespace stet::actors
