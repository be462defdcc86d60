#pragma once

#include "actors/engine/node.hpp"

namespace stet::actors {

/// The workflow that a run goes by, with its plans; null if there is no such run. It may block.
result<formats::workflow_ptr> workflow_of(const node& host, const std::string& team,
                                          const run::state& state);

}  // namespace stet::actors
