#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "base/callback.hpp"
#include "core/aggregates.hpp"
#include "core/run/state.hpp"

namespace stet::actors {

/// The long polls that wait for streams to change. Safe to use from many threads.
class watchers {
 public:
  struct watch {
    /// It is called with a lock held, for each new state.
    std::function<bool(const aggregates::any_state&)> is_met;
    time_us until = 0;
    reply<aggregates::any_state> done;
  };

  /// The caller then `tell`s the stream's present state, so that no change falls between the two.
  void add(const stream::key& key, watch waiting);

  /// Answers the watches that a stream's state meets. States may come in any order.
  void tell(const stream::key& key, const aggregates::any_state& state);
  void fail(const stream::key& key, const error& reason);

  /// Answers the watches whose time is up with the latest state that they were told.
  void expire(time_us now);
  void clear();

 private:
  struct entry {
    watch waiting;
    aggregates::any_state latest;
    bool told = false;
  };

  std::mutex mutex_;
  std::unordered_multimap<stream::key, entry, stream::key_hash> entries_;
};

}  // namespace stet::actors
