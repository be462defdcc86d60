#pragma once

#include "actors/engine/node.hpp"
#include "stet/v1/history_api.pb.h"

namespace stet::actors {

/// The two errands that make a fork. Until the second it is in no list and does nothing, so one
/// that is cut short can be asked for again.
struct fork_plan {
  /// Appends what it inherits. Null if it has all of that.
  errand history;
  run::fork command;
};

/// `anew` has what the caller says of the fork's worker. Blocks.
result<fork_plan> plan_fork(const node& on, const stream::key& run, const v1::ForkRequest& asked,
                            run::start anew);

}  // namespace stet::actors
