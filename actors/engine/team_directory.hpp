#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "base/units.hpp"
#include "core/team/rights.hpp"
#include "core/team/team.hpp"

namespace stet::actors {

/// Every team's settings, in memory, since each call is checked against them. Safe to use from many
/// threads.
///
/// On a cluster it may lag behind the log, but by no more than `lag`: a node that has not seen
/// the log's end for so long looks again before it admits anybody. So a change that takes rights
/// away holds on all nodes once that time has passed, and is answered only then.
class team_directory {
 public:
  using clock = std::chrono::steady_clock;
  static constexpr duration lag = std::chrono::seconds(2);

  explicit team_directory(bool shares_log) : shares_log_(shares_log) {}

  void note(const std::string& team, team::settings latest);
  /// Nothing if there is no such team.
  std::optional<team::settings> find(const std::string& team) const;
  team::settings of(const std::string& team) const { return find(team).value_or(team::settings()); }
  std::map<std::string, team::settings> all() const;
  /// It changes whenever any team's settings do.
  std::uint64_t version() const { return version_; }

  /// Notes that this node has applied all that the log held at `asked_at`.
  void confirm(clock::time_point asked_at);
  bool is_fresh() const { return !shares_log_ || clock::now() < confirmed_.load() + lag; }
  bool shares_log() const { return shares_log_; }

 private:
  const bool shares_log_;
  std::atomic<clock::time_point> confirmed_;
  std::atomic<std::uint64_t> version_ = 1;
  mutable std::mutex mutex_;
  std::map<std::string, team::settings> teams_ = {{team::by_default, {}},
                                                  {team::of_the_server, {}}};
};

}  // namespace stet::actors
