#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "os/wait_group.hpp"
#include "projections/views.hpp"

namespace stet::actors {

/// The way to a partition that another node owns.
struct route {
  /// The owner's URL.
  std::string url;
  /// An error once the partition has moved on, or this engine has stopped. The engine outlives it.
  std::function<status()> health;
};

/// Which partitions this engine writes, which never changes, and who writes the others, which their
/// epoch markers in the log tell. Safe to use from many threads once the engine has started.
class ownership {
 public:
  ownership(std::string node, const v1::LogLayout& layout, const projections::views& views,
            os::wait_group& pending_calls);

  const std::string& node() const { return node_; }

  void take(std::uint32_t partition, std::uint64_t epoch) { epochs_.at(partition) = epoch; }
  bool has(std::uint32_t partition) const { return epochs_[partition].has_value(); }
  bool has_all() const;

  /// This engine's epoch in a partition, or else the latest that it has seen.
  std::uint64_t epoch(std::uint32_t partition) const;

  std::uint32_t partition_of(const stream::key& key) const;

  /// The partition whose owner dispatches. All queues are in one place, since one claim may name
  /// several, and one of the common pool those of several teams.
  std::uint32_t dispatch_partition() const { return dispatch_partition_; }
  bool dispatches() const { return has(dispatch_partition_); }

  result<route> route_to(std::uint32_t partition) const;
  void close_routes(const error& reason);

 private:
  status check_route(std::uint32_t partition, const std::string& owner) const;

  const std::string node_;
  const v1::LogLayout& layout_;
  const projections::views& views_;
  os::wait_group& pending_calls_;
  std::vector<std::optional<std::uint64_t>> epochs_;
  const std::uint32_t dispatch_partition_;

  mutable std::mutex mutex_;
  status health_;
};

/// The error for work that has reached a node which does not own its partition.
error changing_hands(std::uint32_t partition);

}  // namespace stet::actors
