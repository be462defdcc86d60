#pragma once

#include <atomic>
#include <ctime>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "base/callback.hpp"
#include "base/limits.hpp"

namespace stet::api {

class turn;

/// Keeps one team's flood of calls from slowing another team down. While any team is making only a
/// few calls at a time, each has at most `turns` being worked on, or fewer if that leaves the
/// processors no time to spare, and its others wait in a line of its own. Otherwise the bound is
/// far higher, since many calls at once share their syncs. Safe to use from many threads.
class admission_control {
 public:
  using waiter = callback<std::shared_ptr<turn>>;

  explicit admission_control(const limits& bounds) : bounds_(bounds) {}

  /// Returns the call's turn, or null if it must wait. Then the waiter from `make_waiter` is given
  /// the turn later, on any thread, and must not block. Fails past the limits `calls` and
  /// `backlog`.
  result<std::shared_ptr<turn>> enter(const std::string& team,
                                      const std::function<waiter()>& make_waiter);

  /// Whether some team's calls wait for their turn.
  bool is_holding_back();

 private:
  friend class turn;
  using clock = std::chrono::steady_clock;

  struct line {
    std::uint64_t open = 0;
    std::uint64_t inside = 0;
    std::deque<waiter> waiting;
    clock::time_point was_busy;
  };
  struct sighting {
    const line* team = nullptr;
    clock::time_point time;
  };

  std::uint64_t width_for(const line& own, clock::time_point now) const;
  void leave(line& own);
  void weigh_load(clock::time_point now);

  const limits& bounds_;
  std::mutex mutex_;
  std::map<std::string, line> lines_;
  /// The last two teams that called while they were not busy.
  std::array<sighting, 2> quiet_;
  /// As many of `turns` as the processors have time for.
  std::uint64_t affordable_ = bounds_.turns;
  clock::time_point weighed_at_ = clock::now();
  std::clock_t cpu_used_ = std::clock();
};

/// A call's place among its team's open ones, for as long as it lives.
class turn {
 public:
  turn(admission_control& control, admission_control::line& own) : control_(control), line_(own) {}
  turn(const turn&) = delete;
  turn& operator=(const turn&) = delete;
  ~turn();

  /// Lets the team's next call in, once this one is answered or only waits. It stays open.
  void end();
  /// Whether others of its team wait for a turn.
  bool has_line_behind() const;

 private:
  admission_control& control_;
  admission_control::line& line_;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace stet::api
