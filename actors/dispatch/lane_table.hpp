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
  /// Those who wait for a queue also wait in a new lane of it, if that suits them.
  lane& open(const projections::lane_key& key, time_us now);
  lane* find(const projections::lane_key& key);
  auto all() { return std::views::values(lanes_); }
  /// Opens the lane with no capabilities, which comes first.
  std::vector<lane*> of_queue(const projections::lane_key& queue, time_us now);

  /// `worker` must last until the claim is unparked.
  void park(claim_id id, const v1::Worker& worker, std::vector<lane*> in);
  void unpark(claim_id id);

  /// Forgets those that nobody has asked for lately.
  void tidy(time_us now);

 private:
  struct parked {
    const v1::Worker* worker;
    std::vector<lane*> in;
  };

  using lanes = std::map<projections::lane_key, lane>;

  lanes::iterator entry_for(const projections::lane_key& key, time_us now);

  lanes lanes_;
  std::unordered_map<claim_id, parked> parked_;
};

}  // namespace stet::actors
