#pragma once

#include "actors/engine/node.hpp"

namespace stet::actors {

/// The samples of the latest pinned, or else trusted, run that `made` can be compared with. It
/// writes an account of the choice into `made`. It may block.
result<std::optional<v1::Payload>> choose_baseline(const node& host, const std::string& team,
                                                   const run::state& run,
                                                   const v1::AttemptStarted& attempt,
                                                   v1::Evidence& made);

}  // namespace stet::actors
