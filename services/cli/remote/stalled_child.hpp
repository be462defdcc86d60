#pragma once

#include "services/client/client.hpp"

/// Where a tree of runs waits for somebody.
namespace stet::cli {

/// Returns a descendant of `run` that cannot go on by itself, if one is quick to find: any that
/// asks a person, or else one in the line of first children that is paused or has no worker.
std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run);

/// Returns `run` if it has a next move of its own, and otherwise a stalled descendant if any.
v1::Run most_pressing_run(client::client& api, const v1::Run& run);

}  // namespace stet::cli
