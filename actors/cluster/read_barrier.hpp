#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "actors/runtime/world.hpp"
#include "events/event_log.hpp"
#include "os/wait_group.hpp"

namespace stet::actors {

/// Holds answers back until this node has caught up with the log. A node cannot tell by itself that
/// it is behind, or has been replaced, so it asks the log where it ends. Safe to use from many
/// threads.
class horizon {
 public:
  /// `on_ends` hears all that the log answers.
  horizon(events::event_log& log, const world& outside, os::wait_group& lent,
          std::function<void(const result<events::offsets>&)> on_ends);

  /// Answers once this node has applied all that any node had acknowledged before the call.
  void once_current(reply<void> done);
  void once_reached(events::offsets wanted, reply<void> done);

  /// Says that a partition has been applied up to `next`, and the actors told of it.
  void advance(std::uint32_t partition, std::uint64_t next);

  /// Answers those for whom `advance` has done enough, and fails those who have waited too long.
  void release();

  /// Fails all who wait, and all who come.
  void close(const error& why);

 private:
  struct waiter {
    events::offsets wanted;
    std::chrono::steady_clock::time_point give_up;
    reply<void> done;
  };

  bool has_reached(const events::offsets& wanted) const;

  events::event_log& log_;
  const world& outside_;
  os::wait_group& lent_;
  const std::function<void(const result<events::offsets>&)> on_ends_;

  std::mutex mutex_;
  events::offsets reached_;
  std::vector<waiter> waiting_;
  status health_;
};

}  // namespace stet::actors
