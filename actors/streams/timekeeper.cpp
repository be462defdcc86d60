#include "actors/streams/timekeeper.hpp"

#include "actors/runtime/gather.hpp"

namespace stet::actors {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t page_size = 256;
constexpr duration retry_delay = 1s;
/// Delays run on a clock that stops while the machine sleeps, and deadlines on one that does not.
constexpr duration longest_sleep = 10s;

}  // namespace

void timekeeper::expect(time_us due) {
  const time_us now = node_.env.now();
  due = std::min(due, later(now, longest_sleep));
  if (next_ != 0 && next_ <= due) return;
  next_ = due;
  if (!in_round_) address_of(this).send_after(duration(due - now), &timekeeper::begin_round, due);
}

void timekeeper::begin_round(time_us set_for) {
  if (in_round_ || set_for != next_) return;
  in_round_ = true;
  next_ = 0;
  read("");
}

void timekeeper::read(const std::string& start) {
  node_.offload(address_of(this).reply_to<page>(&timekeeper::on_read),
                [&views = node_.views, start] { return views.timers(start, page_size); });
}

void timekeeper::on_read(result<page> found) {
  if (!found) return on_woken(std::nullopt, false);
  std::vector<projections::timer>& timers = found->entries;
  const time_us now = node_.env.now();
  const auto not_yet =
      std::ranges::find_if(timers, [&](const auto& each) { return each.due > now; });
  if (not_yet != timers.end()) {
    expect(not_yet->due);
    found->next.reset();
    timers.erase(not_yet, timers.end());
  }
  std::erase_if(timers, [&](const auto& each) {
    return !node_.owned.has(node_.owned.partition_of(each.key));
  });
  auto replies =
      gather<void>(timers.size(), [self = address_of(this), next = found->next](const auto& all) {
        self.send(&timekeeper::on_woken, next, std::ranges::all_of(all, &status::operator bool));
      });
  for (std::size_t at = 0; at < timers.size(); ++at) {
    node_.tell(timers[at].key, aggregates::action_for(timers[at].key.kind, stream::tick()),
               std::move(replies[at]));
  }
}

void timekeeper::on_woken(const std::optional<std::string>& next, bool all_answered) {
  if (!all_answered) expect(later(node_.env.now(), retry_delay));
  if (next) {
    read(*next);
  } else {
    end_round();
  }
}

void timekeeper::end_round() {
  in_round_ = false;
  if (next_ != 0) expect(std::exchange(next_, 0));
}

}  // namespace stet::actors
