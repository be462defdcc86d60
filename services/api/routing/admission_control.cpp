#include "services/api/routing/admission_control.hpp"

#include "base/text.hpp"

namespace stet::api {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t widest = 1024;
/// As long as a long poll, so that a team with a waiting worker counts as being about.
constexpr auto memory = 1min;

}  // namespace

std::uint64_t admission_control::width_for(const line& own, clock::time_point now) const {
  const auto is_to_be_spared = [&](const sighting& each) {
    return each.team != nullptr && each.team != &own && now < each.time + memory &&
           each.team->was_busy + 1s < now;
  };
  return std::ranges::any_of(quiet_, is_to_be_spared) ? affordable_ : widest;
}

void admission_control::weigh_load(clock::time_point now) {
  if (now < weighed_at_ + 50ms) return;
  static const double cores = std::max(std::thread::hardware_concurrency(), 1U);
  const std::clock_t used = std::clock();
  const double busy = double(used - std::exchange(cpu_used_, used)) / CLOCKS_PER_SEC /
                      std::chrono::duration<double>(now - std::exchange(weighed_at_, now)).count() /
                      cores;
  if (busy > 0.5) affordable_ = std::max<std::uint64_t>(affordable_ / 2, 1);
  if (busy < 0.25) affordable_ = std::min(affordable_ + 1, bounds_.turns);
}

result<std::shared_ptr<turn>> admission_control::enter(const std::string& team,
                                                       const std::function<waiter()>& make_waiter) {
  const clock::time_point now = clock::now();
  const std::lock_guard lock(mutex_);
  weigh_load(now);
  line& own = lines_[team];
  if (own.open >= bounds_.calls)
    return fail(errc::resource_exhausted, "the team has ", bounds_.calls,
                " calls open on this node (the limit `calls`); end some, or use another node");
  // A burst is no flood.
  if (own.inside + own.waiting.size() >= 2 * bounds_.turns) own.was_busy = now;
  if (own.was_busy + 1s < now) {
    if (quiet_[0].team != &own) quiet_[1] = quiet_[0];
    quiet_[0] = {&own, now};
  }
  if (own.waiting.empty() && own.inside < width_for(own, now)) {
    ++own.open;
    ++own.inside;
    return std::make_shared<turn>(*this, own);
  }
  if (own.waiting.size() >= bounds_.backlog)
    return fail(errc::resource_exhausted, "the team has ", bounds_.backlog,
                " calls waiting for their turn (the limit `backlog`); slow down, and try again");
  ++own.open;
  own.waiting.push_back(make_waiter());
  return nullptr;
}

bool admission_control::is_holding_back() {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(lines_, [](const auto& each) { return !each.second.waiting.empty(); });
}

void admission_control::leave(line& own) {
  std::vector<waiter> next;
  std::unique_lock lock(mutex_);
  for (--own.inside; !own.waiting.empty() && own.inside < width_for(own, clock::now());
       ++own.inside) {
    next.push_back(std::move(own.waiting.front()));
    own.waiting.pop_front();
  }
  lock.unlock();
  for (const waiter& each : next) each(std::make_shared<turn>(*this, own));
}

turn::~turn() {
  end();
  const std::lock_guard lock(control_.mutex_);
  --line_.open;
}

bool turn::has_line_behind() const {
  const std::lock_guard lock(control_.mutex_);
  return !line_.waiting.empty();
}

void turn::end() {
  if (!has_ended_.exchange(true)) control_.leave(line_);
}

}  // namespace stet::api
