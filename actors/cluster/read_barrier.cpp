#include "actors/cluster/read_barrier.hpp"

#include <algorithm>

#include "actors/engine/journal.hpp"
#include "base/text.hpp"

namespace stet::actors {
namespace {

constexpr duration longest_wait = std::chrono::seconds(10);

}  // namespace

horizon::horizon(events::event_log& log, const world& outside, os::wait_group& lent,
                 std::function<void(const result<events::offsets>&)> on_ends)
    : log_(log),
      outside_(outside),
      lent_(lent),
      on_ends_(std::move(on_ends)),
      reached_(log.layout().partitions()) {}

void horizon::once_current(reply<void> done) {
  std::unique_lock lock(mutex_);
  if (const status health = health_; !health) {
    lock.unlock();
    done(health);
    return;
  }
  os::wait_group::pass pass = lent_.enter();
  lock.unlock();
  log_.find_ends(
      [this, pass = std::move(pass), done = std::move(done)](result<events::offsets> ends) mutable {
        on_ends_(ends);
        ends ? once_reached(*std::move(ends), std::move(done)) : done(as_passing(ends.failure()));
      });
}

void horizon::once_reached(events::offsets wanted, reply<void> done) {
  std::unique_lock lock(mutex_);
  if (health_ && !has_reached(wanted)) {
    waiting_.push_back({std::move(wanted), outside_.uptime() + longest_wait, std::move(done)});
    return;
  }
  const status health = health_;
  lock.unlock();
  done(health);
}

bool horizon::has_reached(const events::offsets& wanted) const {
  return std::ranges::equal(reached_, wanted, std::greater_equal());
}

void horizon::advance(std::uint32_t partition, std::uint64_t next) {
  const std::lock_guard lock(mutex_);
  reached_[partition] = next;
}

void horizon::release() {
  std::vector<std::pair<reply<void>, bool>> over;
  std::unique_lock lock(mutex_);
  for (waiter& each : std::exchange(waiting_, {})) {
    if (const bool reached = has_reached(each.wanted);
        reached || each.give_up < outside_.uptime()) {
      over.emplace_back(std::move(each.done), reached);
    } else {
      waiting_.push_back(std::move(each));
    }
  }
  lock.unlock();
  for (auto& [done, reached] : over) {
    done(reached ? status()
                 : fail(errc::unavailable, "this node has been behind the log for ",
                        format_duration(longest_wait), "; try again, or try another node"));
  }
}

void horizon::close(const error& why) {
  std::unique_lock lock(mutex_);
  if (health_) health_ = as_passing(why);
  std::vector<waiter> dropped = std::exchange(waiting_, {});
  lock.unlock();
  for (waiter& each : dropped) each.done(as_passing(why));
}

}  // namespace stet::actors
