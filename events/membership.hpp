#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "stet/v1/log.pb.h"

namespace stet::events {

/// A node's place among those that share a log, which says what partitions it should write. Safety
/// does not rest on it: two nodes that think one theirs only waste time. Destroying it leaves.
class membership {
 public:
  virtual ~membership() = default;

  class listener {
   public:
    virtual ~listener() = default;

    /// The partitions are this node's as of now. There may be none.
    virtual void on_assigned(std::vector<std::uint32_t> partitions) = 0;

    /// This node's partitions go to others once this returns.
    virtual void on_revoked() = 0;
  };

  /// Tells of what has changed, on the calling thread and without waiting. Call it several times a
  /// second. After an error, leave and join again.
  virtual status poll(listener& observer) = 0;
};

/// A membership that is assigned every partition, for a log that no other node shares.
std::unique_ptr<membership> sole_membership(const v1::LogLayout& log);

}  // namespace stet::events
