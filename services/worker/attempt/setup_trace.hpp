#pragma once

#include "services/worker/attempt/task_context.hpp"

/// What a workspace's `setup` rests on, so that it runs again only when that has changed.
namespace stet::worker {

/// A digest of all that `setup` is given but files. Empty if no other run may have its products.
std::string setup_recipe(const task_context& task);

/// Whether what `setup` has made may have one of the worker's credentials in it.
bool may_hold_credential(const task_context& task);

/// Has the command's keeper trace it, unless it may do what has to be done each time.
void ask_for_trace(command& setup, const task_context& task);

/// What a traced `setup`, begun at that time, has looked at. None if that is not all known.
std::optional<workspace::setup_inputs> read_trace(const command& setup, const task_context& task,
                                                  time_us begun);

}  // namespace stet::worker
