#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "actors/runtime/environment.hpp"
#include "events/event_log.hpp"
#include "os/wait_group.hpp"

namespace stet::actors {

/// Holds answers back until this node has caught up with the log. A node cannot tell by itself that
/// it is behind, or has been replaced, so it asks the log where it ends. Safe to use from many
/// threads.
class read_barrier {
 public:
  /// `on_ends` hears all that the log answers.
  read_barrier(events::event_log& log, const environment& env, os::wait_group& pending_calls,
               std::function<void(const result<events::offsets>&)> on_ends);

  /// Answers once this node has applied all that any node had acknowledged before the call.
  void once_current(reply<void> done);
  /// Answers once this node has applied each partition up to its `wanted` offset.
  void once_reached(events::offsets wanted, reply<void> done);

  /// Says that a partition has been applied up to `next`, and the actors told of it.
  void advance(std::uint32_t partition, std::uint64_t next);

  /// Answers the waiters for whom `advance` has done enough, and fails those who have waited too
  /// long.
  void release();

  /// Fails all who wait, and all who come.
  void close(const error& reason);

 private:
  struct waiter {
    events::offsets wanted;
    std::chrono::steady_clock::time_point give_up;
    reply<void> done;
  };

  bool has_reached(const events::offsets& wanted) const;

  events::event_log& log_;
  const environment& env_;
  os::wait_group& pending_calls_;
  const std::function<void(const result<events::offsets>&)> on_ends_;

  std::mutex mutex_;
  events::offsets reached_;
  std::vector<waiter> waiting_;
  status health_;
};

}  // namespace stet::actors
