#include "actors/cluster/ownership.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/team/rights.hpp"

namespace stet::actors {

ownership::ownership(std::string node, const v1::LogLayout& layout, const projections::views& views,
                     os::wait_group& pending_calls)
    : node_(std::move(node)),
      layout_(layout),
      views_(views),
      pending_calls_(pending_calls),
      epochs_(layout.partitions()),
      dispatch_partition_(events::partition_of(layout, team::by_default, "dispatch")) {}

bool ownership::has_all() const {
  return std::ranges::count(epochs_, std::optional<std::uint64_t>()) == 0;
}

std::uint64_t ownership::epoch(std::uint32_t partition) const {
  const std::optional<std::uint64_t> own = epochs_[partition];
  return own ? *own : views_.position(partition).epoch();
}

std::uint32_t ownership::partition_of(const stream::key& key) const {
  return events::partition_of(layout_, key.team, stream::name_in_log(run::root_of(key.id)));
}

result<route> ownership::route_to(std::uint32_t partition) const {
  const std::string owner = views_.position(partition).owner();
  const auto pass = std::make_shared<os::wait_group::pass>(pending_calls_.enter());
  STET_TRY(check_route(partition, owner));
  return route{owner, [this, partition, owner, pass] { return check_route(partition, owner); }};
}

status ownership::check_route(std::uint32_t partition, const std::string& owner) const {
  const bool holds =
      !owner.empty() && owner != node_ && views_.position(partition).owner() == owner;
  const std::lock_guard lock(mutex_);
  return health_ && !holds ? changing_hands(partition) : health_;
}

void ownership::close_routes(const error& reason) {
  const std::lock_guard lock(mutex_);
  if (health_) health_ = reason;
}

error changing_hands(std::uint32_t partition) {
  return fail(errc::unavailable, "partition ", partition, " is changing hands; try again shortly");
}

}  // namespace stet::actors
