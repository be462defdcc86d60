#pragma once

#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

#include "actors/dispatch/ready_queue.hpp"
#include "projections/views.hpp"

namespace stet::actors {

/// Counts up, so claims sort in the order in which they came.
using claim_id = std::uint64_t;

/// The tasks of a queue that require the same capabilities, or none, and who waits for them.
struct lane {
  projections::lane_key key;
  std::string queue;
  std::vector<std::string> capabilities;
  ready_queue ready;
  std::set<claim_id> waiting;
  /// Since when its queue has had workers, and none that could take these tasks.
  time_us lacking_since = 0;
  time_us used = 0;

  const std::string& team() const { return key.first; }
  bool suits(const v1::Worker& worker) const;
};

/// The dispatcher's lanes. One stays where it is until `tidy` removes it.
class lane_table {
 public:
  /// Finds or makes a lane. The claims that wait for its queue also wait in a new one, if that
  /// suits them.
  lane& open(const projections::lane_key& key, time_us now);
  lane* find(const projections::lane_key& key);
  auto all() { return std::views::values(lanes_); }
  /// All of a queue's lanes. It opens the one with no capabilities, which comes first.
  std::vector<lane*> of_queue(const projections::lane_key& queue, time_us now);

  /// `worker` must last until the claim is unparked.
  void park(claim_id id, const v1::Worker& worker, std::vector<lane*> lanes);
  void unpark(claim_id id);

  /// Forgets the lanes that nobody has asked for lately.
  void tidy(time_us now);

 private:
  struct parked {
    const v1::Worker* worker;
    std::vector<lane*> lanes;
  };

  using lane_map = std::map<projections::lane_key, lane>;

  lane_map::iterator entry_for(const projections::lane_key& key, time_us now);

  lane_map lanes_;
  std::unordered_map<claim_id, parked> parked_;
};

}  // namespace stet::actors
