#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "base/limits.hpp"
#include "events/event_log.hpp"
#include "os/wait_group.hpp"
#include "projections/views.hpp"

namespace stet::actors {

/// A node's fault as its callers should hear of it. It says nothing of their request, which the
/// next engine or another node may well carry out, so a worker must not drop a result over it.
error as_passing(error fault);

/// Carries the stream actors' commits into the log and then into the views.
///
/// Commits gather until somebody waits for them, and while an append is under way, so many runs
/// share one sync, and a result shares one with the claim that follows it. After one failure it
/// refuses everything: stream actors hold state that the log may lack, and the engine must start
/// again. Safe to use from many threads.
class journal {
 public:
  struct listeners {
    /// Called on the log's thread, in order, once the views show the update.
    std::function<void(const projections::update&)> committed;
    /// Called after the last of an append's updates.
    std::function<void(const projections::positions&)> advanced;
    std::function<void(const error&)> broke;
  };

  journal(events::event_log& log, projections::views& views, const limits& bounds,
          os::wait_group& pending_calls, listeners callbacks);

  /// Starts to write a partition, which has been replayed up to this engine's epoch marker.
  void own(std::uint32_t partition, v1::Position position);

  /// Gives up if one of its partitions has grown by more than it has written.
  void notice(const events::offsets& ends);

  void submit(std::uint32_t partition, projections::update commit);

  /// Answers once everything submitted so far is durable and shows in the views.
  void when_durable(reply<void> done);

  status health();

  /// Refuses all that is waiting, and all that comes.
  void give_up(const error& reason);

 private:
  struct group {
    std::vector<std::uint32_t> partitions;
    std::vector<projections::update> commits;
    std::vector<reply<void>> waiting;
  };

  void begin_append(std::unique_lock<std::mutex> lock);
  void end_append(const projections::positions& reached, const status& appended);
  void end_in(const error& reason, std::unique_lock<std::mutex> lock);
  status project(std::vector<projections::update> commits, const projections::positions& reached);

  events::event_log& log_;
  projections::views& views_;
  const limits& bounds_;
  os::wait_group& pending_calls_;
  const listeners listeners_;

  std::mutex mutex_;
  /// Where its partitions will be once all that has been sent is appended.
  projections::positions written_;
  group gathering_;
  group appending_;
  bool busy_ = false;
  status health_;
};

}  // namespace stet::actors
