#pragma once

#include "actors/engine/node.hpp"

namespace stet::actors {

/// The samples of the latest pinned, or else trusted, run that `made` can be compared with. Its
/// comparison gets an account of the choice. It may block.
result<std::optional<v1::Payload>> choose_baseline(const node& on, const std::string& team,
                                                   const run::state& run,
                                                   const v1::AttemptStarted& attempt,
                                                   v1::Evidence& made);

}  // namespace stet::actors
