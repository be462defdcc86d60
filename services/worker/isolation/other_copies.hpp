#pragma once

#include "services/worker/attempt/task_context.hpp"

/// What keeps a command from another copy of the project, and needs no mount.
namespace stet::worker {

/// Has search paths lead into the checkout, and Cargo keep this checkout's builds apart.
status lead_to_checkout(command& command, const task_context& task);

/// Fails if Python would import the project from the folder that the run was started from.
status check_imports_no_other_copy(const command& command, const task_context& task);

}  // namespace stet::worker
