#include "actors/dispatch/queue_limiter.hpp"

#include "base/assert.hpp"
#include "core/team/policy.hpp"

namespace stet::actors {
namespace {

/// A queue that waits for its rate is looked at once a tick, and may then make up for that.
constexpr double slack_us = 100'000;

}  // namespace

std::uint32_t share_of(const team::settings& team, const std::string& queue) {
  const v1::Policy::Queue* terms = team::find_queue(team::policy_in(team), queue);
  return terms == nullptr ? 0 : std::min(terms->share(), team::most_share_in(team));
}

bool queue_limiter::quota::has_room(time_us now) const {
  return (concurrency_ == 0 || held_ < concurrency_) &&
         (interval_us_ == 0 || double(now) >= next_start_us_);
}

queue_limiter::quota& queue_limiter::of(const std::string& team, std::string_view queue) {
  const auto entry = quotas_.try_emplace({team, std::string(queue)}).first;
  quota& own = entry->second;
  own.turns_ = std::max(own.turns_, turns_);
  if (const std::uint64_t latest = teams_.version(); std::exchange(own.version_, latest) == latest)
    return own;
  const team::settings settings = teams_.of(team);
  const std::string& name = entry->first.second;
  const v1::Policy::Queue* listed =
      workflow::is_name(name) ? team::find_queue(team::policy_in(settings), name) : nullptr;
  const v1::Policy::Queue& terms =
      listed != nullptr ? *listed : v1::Policy::Queue::default_instance();
  own.concurrency_ = terms.concurrency();
  const double interval_us = terms.starts_per_second() > 0 ? 1e6 / terms.starts_per_second() : 0;
  own.next_start_us_ += interval_us - std::exchange(own.interval_us_, interval_us);
  own.share_ = std::max(share_of(settings, name), 1U);
  return own;
}

void queue_limiter::spend(quota& queue, bool for_pool, time_us now) {
  queue.next_start_us_ =
      std::max(queue.next_start_us_, double(now) - slack_us) + queue.interval_us_;
  if (!for_pool) return;
  STET_ASSERT(queue.share_ > 0);
  turns_ = queue.turns_;
  queue.turns_ += 1.0 / queue.share_;
}

void queue_limiter::hold(quota& queue, bool for_pool) {
  ++queue.held_;
  if (for_pool) ++queue.pooled_;
}

void queue_limiter::release(quota& queue, bool for_pool) {
  if (queue.held_ > 0) --queue.held_;
  if (for_pool && queue.pooled_ > 0) --queue.pooled_;
}

const std::vector<std::string>& queue_limiter::sharing(const std::string& queue) {
  if (const std::uint64_t latest = teams_.version();
      std::exchange(sharing_version_, latest) != latest)
    sharing_.clear();
  const auto [entry, is_new] = sharing_.try_emplace(queue);
  if (!is_new) return entry->second;
  for (const auto& [name, settings] : teams_.all()) {
    if (share_of(settings, queue) > 0) entry->second.push_back(name);
  }
  return entry->second;
}

void queue_limiter::tidy(time_us now) {
  constexpr std::size_t most_known = 10'000;
  if (sharing_.size() > most_known) sharing_.clear();
  std::erase_if(quotas_, [&](const auto& entry) {
    const quota& own = entry.second;
    return own.held_ == 0 && own.next_start_us_ + slack_us < double(now) && own.turns_ <= turns_;
  });
}

}  // namespace stet::actors
