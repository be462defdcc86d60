#include "actors/engine/notifier.hpp"

#include "base/text.hpp"

namespace stet::actors {

std::string notifier::cursor() const { return cat(name_, "-", changes_); }

void notifier::await(const std::string& seen, time_us until, reply<std::string> done) {
  std::unique_lock lock(mutex_);
  std::string now = cursor();
  if (seen == now) {
    waiting_.push_back({until, std::move(done)});
    return;
  }
  lock.unlock();
  done(std::move(now));
}

void notifier::notify() {
  {
    const std::lock_guard lock(mutex_);
    ++changes_;
  }
  expire(INT64_MAX);
}

void notifier::expire(time_us now) {
  std::unique_lock lock(mutex_);
  std::vector<waiter> over;
  for (waiter& each : std::exchange(waiting_, {}))
    (each.until <= now ? over : waiting_).push_back(std::move(each));
  const std::string present = cursor();
  lock.unlock();
  for (waiter& each : over) each.done(present);
}

}  // namespace stet::actors
