#include "actors/engine/watchers.hpp"

namespace stet::actors {
namespace {

/// Moves out the entries in a range that `is_done` picks, to be answered once the lock is free.
template <class Entries, class Range, class Test>
auto take_if(Entries& entries, Range range, Test is_done) {
  std::vector<typename Entries::mapped_type> taken;
  for (auto at = range.first; at != range.second;) {
    if (is_done(at->second)) {
      taken.push_back(std::move(at->second));
      at = entries.erase(at);
    } else {
      ++at;
    }
  }
  return taken;
}

}  // namespace

void watchers::add(const stream::key& key, watch waiting) {
  const std::lock_guard lock(mutex_);
  entries_.emplace(key, entry{std::move(waiting)});
}

void watchers::tell(const stream::key& key, const aggregates::any_state& state) {
  const std::uint64_t sequence = state->head->sequence();
  std::unique_lock lock(mutex_);
  auto answered = take_if(entries_, entries_.equal_range(key), [&](entry& each) {
    if (each.told && sequence <= each.latest->head->sequence()) return false;
    each.told = true;
    each.latest = state;
    return each.waiting.is_met(state);
  });
  lock.unlock();
  for (entry& each : answered) each.waiting.done(std::move(each.latest));
}

void watchers::fail(const stream::key& key, const error& reason) {
  std::unique_lock lock(mutex_);
  auto failed = take_if(entries_, entries_.equal_range(key), [](const entry&) { return true; });
  lock.unlock();
  for (entry& each : failed) each.waiting.done(reason);
}

void watchers::expire(time_us now) {
  std::unique_lock lock(mutex_);
  auto over = take_if(entries_, std::pair(entries_.begin(), entries_.end()),
                      [&](const entry& each) { return each.waiting.until <= now && each.told; });
  lock.unlock();
  for (entry& each : over) each.waiting.done(std::move(each.latest));
}

void watchers::clear() {
  decltype(entries_) dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(entries_);
}

}  // namespace stet::actors
