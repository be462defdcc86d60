#pragma once

#include "core/run/offline.hpp"

namespace stet::audit {

/// Whether an event bears on what its run may become, so that the rules must give it again. The
/// rest is what the run was told: spending, ideas, mail and the state of agents.
bool is_ruled(const v1::Event& event);

/// The first thing in which a recorded event differs from the one that the rules give, if any.
/// Wording does not count, since a later version may improve on it.
result<std::optional<std::string>> difference(const v1::Event& recorded, const v1::Event& derived,
                                              const run::offline_run& in);

/// Such as "`task_finished` for `lint`".
std::string title_of(const v1::Event& event);

}  // namespace stet::audit
