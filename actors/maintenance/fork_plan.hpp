#pragma once

#include "actors/engine/node.hpp"
#include "stet/v1/history_api.pb.h"

namespace stet::actors {

/// The two requests that make a fork. Until the second it is in no list and does nothing, so one
/// that is cut short can be asked for again.
struct fork_plan {
  /// Appends what it inherits. Null if it has all of that.
  request_ptr history;
  run::fork command;
};

/// Checks and plans a fork. `anew` has what the caller says of its worker. Blocks.
result<fork_plan> plan_fork(const node& host, const stream::key& run,
                            const v1::ForkRequest& request, run::start anew);

}  // namespace stet::actors
