#include "actors/cluster/read_barrier.hpp"

#include <algorithm>

#include "actors/engine/journal.hpp"
#include "base/text.hpp"

namespace stet::actors {
namespace {

constexpr duration longest_wait = std::chrono::seconds(10);

}  // namespace

read_barrier::read_barrier(events::event_log& log, const environment& env,
                           os::wait_group& pending_calls,
                           std::function<void(const result<events::offsets>&)> on_ends)
    : log_(log),
      env_(env),
      pending_calls_(pending_calls),
      on_ends_(std::move(on_ends)),
      reached_(log.layout().partitions()) {}

void read_barrier::once_current(reply<void> done) {
  std::unique_lock lock(mutex_);
  if (const status health = health_; !health) {
    lock.unlock();
    done(health);
    return;
  }
  os::wait_group::pass pass = pending_calls_.enter();
  lock.unlock();
  log_.find_ends(
      [this, pass = std::move(pass), done = std::move(done)](result<events::offsets> ends) mutable {
        on_ends_(ends);
        if (!ends) return done(as_passing(ends.failure()));
        once_reached(*std::move(ends), std::move(done));
      });
}

void read_barrier::once_reached(events::offsets wanted, reply<void> done) {
  std::unique_lock lock(mutex_);
  if (health_ && !has_reached(wanted)) {
    waiting_.push_back({std::move(wanted), env_.uptime() + longest_wait, std::move(done)});
    return;
  }
  const status health = health_;
  lock.unlock();
  done(health);
}

bool read_barrier::has_reached(const events::offsets& wanted) const {
  return std::ranges::equal(reached_, wanted, std::greater_equal());
}

void read_barrier::advance(std::uint32_t partition, std::uint64_t next) {
  const std::lock_guard lock(mutex_);
  reached_[partition] = next;
}

void read_barrier::release() {
  std::vector<std::pair<reply<void>, bool>> over;
  std::unique_lock lock(mutex_);
  for (waiter& each : std::exchange(waiting_, {})) {
    if (const bool reached = has_reached(each.wanted); reached || each.give_up < env_.uptime()) {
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

void read_barrier::close(const error& reason) {
  std::unique_lock lock(mutex_);
  if (health_) health_ = as_passing(reason);
  std::vector<waiter> dropped = std::exchange(waiting_, {});
  lock.unlock();
  for (waiter& each : dropped) each.done(as_passing(reason));
}

}  // namespace stet::actors
