#include "actors/dispatch/lane_table.hpp"

#include "base/text.hpp"

namespace stet::actors {

bool lane::suits(const v1::Worker& worker) const {
  return lacking(capabilities, worker.offers()).empty();
}

lane_table::lane_map::iterator lane_table::entry_for(const projections::lane_key& key,
                                                     time_us now) {
  const auto [entry, is_new] = lanes_.try_emplace(key);
  lane& made = entry->second;
  made.used = now;
  if (!is_new) return entry;
  const auto names = split(key.second, ' ');
  made.key = key;
  made.queue = names.front();
  made.capabilities.assign(names.begin() + 1, names.end());
  const lane* plain = find({made.team(), made.queue});
  if (plain == nullptr || plain == &made) return entry;
  for (const claim_id id : plain->waiting) {
    parked& claim = parked_.at(id);
    if (!made.suits(*claim.worker)) continue;
    made.waiting.insert(id);
    claim.lanes.push_back(&made);
  }
  return entry;
}

lane& lane_table::open(const projections::lane_key& key, time_us now) {
  return entry_for(key, now)->second;
}

lane* lane_table::find(const projections::lane_key& key) {
  const auto found = lanes_.find(key);
  return found == lanes_.end() ? nullptr : &found->second;
}

std::vector<lane*> lane_table::of_queue(const projections::lane_key& queue, time_us now) {
  std::vector<lane*> found;
  // A space sorts before any letter of a name, so a queue's lanes lie together.
  for (auto at = entry_for(queue, now);
       at != lanes_.end() && at->second.team() == queue.first && at->second.queue == queue.second;
       ++at)
    found.push_back(&at->second);
  return found;
}

void lane_table::park(claim_id id, const v1::Worker& worker, std::vector<lane*> lanes) {
  unpark(id);
  for (lane* each : lanes) each->waiting.insert(id);
  parked_.emplace(id, parked{&worker, std::move(lanes)});
}

void lane_table::unpark(claim_id id) {
  if (const auto claim = parked_.extract(id)) {
    for (lane* each : claim.mapped().lanes) each->waiting.erase(id);
  }
}

void lane_table::tidy(time_us now) {
  std::erase_if(lanes_, [&](const auto& entry) {
    const lane& task_lane = entry.second;
    // Nothing else would tell a worker of a lane with capabilities.
    return (task_lane.capabilities.empty() || !task_lane.ready.has_more()) &&
           task_lane.waiting.empty() && !task_lane.ready.is_refilling() &&
           later(task_lane.used, std::chrono::minutes(2)) < now;
  });
}

}  // namespace stet::actors
