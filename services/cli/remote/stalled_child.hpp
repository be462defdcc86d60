#pragma once

#include "services/client/client.hpp"

/// Where a tree of runs waits for somebody.
namespace stet::cli {

/// A descendant that cannot go on by itself, if one is quick to find: any that asks a person, or
/// else the first child, or its first, if that is paused or has no worker.
std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run);

/// The run, or such a descendant if the run has no next move of its own.
v1::Run run_to_attend(client::client& api, const v1::Run& run);

}  // namespace stet::cli
