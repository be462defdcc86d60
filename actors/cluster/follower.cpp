#include "actors/cluster/follower.hpp"

namespace stet::actors {

follower::follower(const node& host, projections::replay replay,
                   projections::replay::listener on_update)
    : node_(host), replay_(std::move(replay)), on_update_(std::move(on_update)) {}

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
    node_.announce(applied.key,
                   projections::diff_task_index(applied.before.run(), applied.after.state.run()));
    on_update_(applied);
  }));
  const events::offsets next = node_.views.next_offsets();
  for (std::uint32_t partition = 0; partition < next.size(); ++partition) {
    if (!node_.owned.has(partition)) node_.read_barrier.advance(partition, next[partition]);
  }
  node_.read_barrier.release();
  return {};
}

}  // namespace stet::actors
