#pragma once

#include <map>
#include <vector>

#include "actors/engine/team_directory.hpp"

namespace stet::actors {

/// How much each team's queues may hand out, by its policy. Part of the dispatcher.
class queue_limiter {
 public:
  class quota {
   public:
    bool has_room(time_us now) const;
    bool is_bounded() const { return concurrency_ != 0; }
    /// The queue's rank in the common pool, which serves the lowest first. It is the slots that the
    /// queue holds for its share, and then its turns so far, as in a small pool all may hold none.
    std::pair<double, double> standing() const { return {double(pooled_) / share_, turns_}; }

   private:
    friend class queue_limiter;
    std::uint64_t version_ = 0;
    std::uint64_t concurrency_ = 0;
    double interval_us_ = 0;
    std::uint32_t share_ = 0;

    /// Attempts that are running or proposed, and those of them that the pool has.
    std::uint64_t held_ = 0;
    std::uint64_t pooled_ = 0;
    double next_start_us_ = 0;
    double turns_ = 0;
  };

  explicit queue_limiter(const team_directory& teams) : teams_(teams) {}

  /// A queue's quota, by its team's latest policy. It lasts until the next `tidy`.
  quota& of(const std::string& team, std::string_view queue);
  /// Counts a proposed task against the queue's rate and its turns. `hold` it too.
  void spend(quota& queue, bool for_pool, time_us now);
  /// Counts an attempt against the queue's concurrency, until `release`.
  static void hold(quota& queue, bool for_pool);
  static void release(quota& queue, bool for_pool);

  /// The teams that have given a queue a share of the common pool.
  const std::vector<std::string>& sharing(const std::string& queue);
  void tidy(time_us now);

 private:
  const team_directory& teams_;
  std::map<std::pair<std::string, std::string>, quota> quotas_;
  std::uint64_t sharing_version_ = 0;
  std::map<std::string, std::vector<std::string>> sharing_;
  /// The turns of the queue that the pool served last. An empty queue is brought up to this, so
  /// that it cannot save turns up.
  double turns_ = 0;
};

/// A queue's share of the common pool; zero if its team keeps it from the pool.
std::uint32_t share_of(const team::settings& team, const std::string& queue);

}  // namespace stet::actors
