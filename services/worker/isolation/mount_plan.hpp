#pragma once

#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {

/// Lists a command's mounts, each after those that it lies on, and makes the folders that they
/// need.
result<std::vector<os::mount_step>> plan_mounts(const command& command, const task_context& task);

/// Moves into the checkout what `setup` wrote by the path of the source's folder.
status collect_from_source_layer(const task_context& task);

}  // namespace stet::worker
