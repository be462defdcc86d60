#pragma once

#include <map>
#include <mutex>
#include <unordered_map>

#include "base/callback.hpp"
#include "core/run/state.hpp"

namespace stet::actors {

/// The long polls that wait for runs to change. Safe to use from many threads.
class watchers {
 public:
  struct watch {
    /// It is called with a lock held, for each new state.
    std::function<bool(const run::state&)> is_met;
    time_us until = 0;
    reply<run::state> done;
  };

  /// The caller then `tell`s the run's present state, so that no change falls between the two.
  void add(const run::key& run, watch waiting);

  /// States may come in any order.
  void tell(const run::key& run, const run::state& state);
  void fail(const run::key& run, const error& why);

  /// Answers those whose time is up with the latest state that they were told.
  void expire(time_us now);
  void clear();

 private:
  struct entry {
    watch waiting;
    run::state latest;
    bool told = false;
  };

  std::mutex mutex_;
  std::unordered_multimap<run::key, entry, run::key_hash> entries_;
};

}  // namespace stet::actors
