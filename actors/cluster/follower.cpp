#include "actors/cluster/follower.hpp"

namespace stet::actors {

follower::follower(const node& on, projections::replay from, projections::replay::listener told)
    : node_(on), replay_(std::move(from)), told_(std::move(told)) {}

void follower::begin() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested() && step()) {
    }
  });
}

bool follower::step() {
  const status health = apply_some();
  if (!health) node_.journal.give_up(health.failure());
  return static_cast<bool>(health);
}

status follower::apply_some() {
  STET_TRY(replay_.step(std::chrono::milliseconds(50), [&](const projections::update& applied) {
    node_.announce(applied.run,
                   projections::diff_task_index(applied.before.run(), applied.after.state.run()));
    told_(applied);
  }));
  const events::offsets next = node_.views.next_offsets();
  for (std::uint32_t partition = 0; partition < next.size(); ++partition) {
    if (!node_.owned.has(partition)) node_.horizon.advance(partition, next[partition]);
  }
  node_.horizon.release();
  return {};
}

}  // namespace stet::actors
