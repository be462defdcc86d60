#include "services/audit/audit_pool.hpp"

#include <atomic>
#include <thread>

namespace stet::audit {

audit_pool::audit_pool(const client::client& api, listener told) : told_(std::move(told)) {
  // Each spends some of its time waiting for the server.
  const unsigned count = std::clamp(2 * std::thread::hardware_concurrency(), 2U, 8U);
  while (members_.size() < count) members_.emplace_back(api);
}

status audit_pool::add(std::string run) {
  constexpr std::size_t round_size = 250;
  waiting_.push_back(std::move(run));
  return waiting_.size() < round_size ? status() : finish();
}

status audit_pool::finish() {
  const std::vector<std::string> runs = std::exchange(waiting_, {});
  std::vector<result<findings>> all(runs.size(), findings());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](member& own) {
    for (std::size_t at = next++; at < runs.size(); at = next++) {
      all[at] = own.checking.audit(runs[at]);
      if (!all[at]) return;
      all[at]->histories.clear();
    }
  };
  std::vector<std::jthread> threads;
  for (member& each : members_) threads.emplace_back(work, std::ref(each));
  threads.clear();
  for (const result<findings>& each : all) {
    if (!each) return each.failure();
    told_(*each);
  }
  return {};
}

}  // namespace stet::audit
