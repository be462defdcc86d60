// Many timers that are due in the same second, and a chain that runs meanwhile.
#include <cmath>
#include <future>
#include <mutex>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"
#include "os/system.hpp"

namespace stet::bench {
namespace {

/// A timeout is a length of time, so runs that start later need a workflow with a shorter one.
constexpr time_us timeout_step_us = 250'000;

/// Starts runs that sleep until about one moment. Each has its timeout in its id.
class sleepers {
 public:
  explicit sleepers(time_us due) : due_(due) {}

  /// Gives its id.
  result<std::string> start(client::client& api, std::size_t number) {
    const time_us timeout = (due_ - os::now()) / timeout_step_us * timeout_step_us;
    if (timeout <= 0) return invalid("the timers could not all be set: raise --timers-in-seconds");
    v1::StartRequest request;
    request.set_request_id(os::random_hex());
    request.set_id(cat(timeout, "-", number));
    request.set_definition_digest(STET_TRY(definition_for(api, timeout)));
    return STET_TRY(api.call<v1::StartResponse>(request)).run().id();
  }

  static time_us deadline_of(const v1::Run& run) {
    return run.started_us() + number_in<time_us>(split(run.id(), '-').front()).value_or(0);
  }

 private:
  result<std::string> definition_for(client::client& api, time_us timeout) {
    const std::lock_guard lock(mutex_);
    std::string& digest = definitions_[timeout];
    if (!digest.empty()) return digest;
    v1::Definition definition;
    definition.add_files()->set_text(
        cat("{stet: 1, name: sleeper, initial: asleep, states: {asleep: {timeout: ", timeout / 1000,
            "ms, on: {timeout: rejected}}}}"));
    return digest = STET_TRY(rig::pin(api, definition));
  }

  const time_us due_;
  std::mutex mutex_;
  std::map<time_us, std::string> definitions_;
};

/// Reads every sleeper back. One that has timed out once, and no more, has five events.
result<value::map> read_sleepers(client::client& api, const std::string& except) {
  std::vector<double> deadlines;
  std::vector<double> ends;
  std::size_t fired_once = 0;
  v1::ListRequest list;
  list.set_workflow("sleeper");
  list.set_page_size(1000);
  do {
    const v1::ListResponse page = STET_TRY(api.call<v1::ListResponse>(list));
    for (const v1::Run& run : page.runs()) {
      if (run.id() == except) continue;
      const time_us deadline = sleepers::deadline_of(run);
      deadlines.push_back(double(deadline) / 1000);
      ends.push_back(double(run.ended_us()) / 1000);
      if (run.outcome() == v1::OUTCOME_REJECTED && run.sequence() == 5 &&
          run.ended_us() >= deadline)
        ++fired_once;
    }
    list.set_page(page.next_page());
  } while (!list.page().empty());
  const auto [first, last] = std::ranges::minmax(deadlines);
  return value::map{{"fired_once", fired_once},
                    {"due_within_ms", rounded(last - first)},
                    {"all_fired_after_ms", rounded(std::ranges::max(ends) - first)}};
}

}  // namespace

result<value> timers(rig& on, const settings& set) {
  const time_us due = os::now() + time_us(set.at("timers-in-seconds") * 1e6);
  sleepers all(due);
  STET_TRY(loop(on, 100, set.at("timers"), always,
                [&](client::client& starter, std::size_t number) -> result<double> {
                  STET_TRY(all.start(starter, number));
                  return 0;
                }));
  // Timers fire in order, so this one says when all have.
  client::client api(on.server_address());
  v1::WatchRequest last;
  last.set_run(STET_TRY(sleepers(due + 4 * timeout_step_us).start(api, SIZE_MAX)));
  last.set_until_end(true);
  last.set_wait_ms(60'000);

  sleep_seconds(double(due - timeout_step_us - os::now()) / 1e6);
  std::atomic<bool> is_firing = true;
  auto chains = std::async(std::launch::async, [&] {
    return run_chains(on, 1, HUGE_VAL, [&] { return is_firing.load(); });
  });
  const result<v1::WatchResponse> fired = api.call<v1::WatchResponse>(last);
  is_firing = false;
  const std::vector<double> times = STET_TRY(chains.get());
  if (!fired) return fired.failure();

  value::map figures = STET_TRY(read_sleepers(api, last.run()));
  figures["timers"] = rounded(set.at("timers"));
  figures["chains_meanwhile"] = spread_of(times);
  figures["peak_rss_mib"] = memory_of(on, "VmHWM");
  return figures;
}

}  // namespace stet::bench
