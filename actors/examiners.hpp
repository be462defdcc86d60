#pragma once

#include "actors/examination.hpp"

namespace stet::actors {

/// Spawns the sub-agent, runner or evidence provider that the delivery's task calls for. That actor
/// checks the result in its own way, reports back through `to_editor`, and ends.
void hand_over(const node& on, delivery given, reply<run::finish> to_editor);

}  // namespace stet::actors
