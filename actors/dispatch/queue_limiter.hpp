#pragma once

#include <map>
#include <vector>

#include "actors/engine/team_directory.hpp"

namespace stet::actors {

/// How much each team's queues may hand out, by its policy. Part of the dispatcher.
class rationing {
 public:
  class ration {
   public:
    bool has_room(time_us now) const;
    bool is_bounded() const { return concurrency_ != 0; }
    /// The common pool serves the least of these first: the slots that it has for its share, and
    /// then, since a small pool may be empty each time that it chooses, the turns that it has had.
    std::pair<double, double> standing() const { return {double(pooled_) / share_, turns_}; }

   private:
    friend class rationing;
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

  explicit rationing(const directory& teams) : teams_(teams) {}

  /// It lasts until the next `tidy`.
  ration& of(const std::string& team, std::string_view queue);
  /// A task has been proposed. `hold` it too.
  void spend(ration& from, bool for_pool, time_us now);
  static void hold(ration& from, bool for_pool);
  static void release(ration& from, bool for_pool);

  /// The teams that have given a queue a share of the common pool.
  const std::vector<std::string>& sharing(const std::string& queue);
  void tidy(time_us now);

 private:
  const directory& teams_;
  std::map<std::pair<std::string, std::string>, ration> rations_;
  std::uint64_t sharing_version_ = 0;
  std::map<std::string, std::vector<std::string>> sharing_;
  /// The turns of whichever queue the pool served last. None can save up more while it is empty.
  double turns_ = 0;
};

/// Zero if the team keeps that queue from the common pool.
std::uint32_t share_of(const team::settings& team, const std::string& queue);

}  // namespace stet::actors
