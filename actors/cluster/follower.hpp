#pragma once

#include <thread>

#include "actors/engine/node.hpp"
#include "projections/replay.hpp"

namespace stet::actors {

/// Applies the partitions that other nodes write, until it is destroyed. So any node answers reads,
/// and a takeover has nothing to copy.
class follower {
 public:
  /// `replay` has been told to drop this node's own partitions. A failure ends the journal.
  follower(const node& host, projections::replay replay, projections::replay::listener on_update);

  /// Has a thread of its own call `step` from now on.
  void begin();
  /// Applies some of what has come, and gives whether it can go on.
  bool step();

 private:
  status apply_some();

  const node& node_;
  projections::replay replay_;
  const projections::replay::listener on_update_;
  std::jthread thread_;
};

}  // namespace stet::actors
