// Many workers that wait on one node: what they cost when idle, and how soon one has a new task.
#include <sys/resource.h>

#include <future>
#include <mutex>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"
#include "os/system.hpp"

namespace stet::bench {
namespace {

/// That of `stet worker`.
constexpr std::uint32_t crowd_wait_seconds = 20;

/// Each is a thread with a connection of its own. A task's prompt is the time of its run's start.
class waiting_workers {
 public:
  waiting_workers(const rig& on, std::size_t count) : rig_(on) {
    for (std::size_t number = 0; number < count; ++number) {
      threads_.push_back(std::async(std::launch::async, [this, number, count] {
        // The first waits differ, so that the claims are renewed evenly.
        return serve(cat("crowd-", number), 1 + number * crowd_wait_seconds * 1000 / count);
      }));
    }
  }
  ~waiting_workers() { leaving_.trip(); }

  status await_all() const {
    client::client api(rig_.server_address());
    for (const auto patient = within(60); patient(); sleep_seconds(0.5)) {
      const auto there = STET_TRY(api.call<v1::WorkersResponse>(v1::WorkersRequest()));
      if (std::size_t(there.workers_size()) >= threads_.size()) return {};
    }
    return fail(errc::unavailable, "not all workers could connect; raise `ulimit -n`");
  }

  /// One that has given up would make the crowd smaller than it is said to be.
  status check_all_serve() {
    for (std::future<status>& each : threads_) {
      if (each.wait_for(std::chrono::seconds(0)) == std::future_status::ready) return each.get();
    }
    return {};
  }

  std::vector<double> delays() {
    const std::lock_guard lock(mutex_);
    return delays_;
  }

 private:
  status serve(const std::string& id, std::uint32_t first_wait_ms) {
    client::client api(rig_.server_address(), {.abort = &leaving_});
    v1::ClaimRequest claim;
    claim.mutable_worker()->set_id(id);
    claim.mutable_worker()->add_queues("waiting");
    for (claim.set_wait_ms(first_wait_ms);; claim.set_wait_ms(crowd_wait_seconds * 1000)) {
      claim.set_request_id(os::random_hex());
      const v1::ClaimResponse given = STET_TRY(api.call<v1::ClaimResponse>(claim));
      for (const v1::Assignment& task : given.assignments()) {
        note(now_ms() - number_in<double>(task.brief().prompt()).value_or(0));
        v1::CompleteRequest complete;
        *complete.mutable_worker() = claim.worker();
        *complete.add_results()->mutable_attempt() = task.attempt();
        STET_TRY(api.call<v1::CompleteResponse>(complete));
      }
    }
  }

  void note(double delay) {
    const std::lock_guard lock(mutex_);
    delays_.push_back(delay);
  }

  const rig& rig_;
  os::latch leaving_;
  std::mutex mutex_;
  std::vector<double> delays_;
  std::vector<std::future<status>> threads_;
};

void allow_many_files() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

result<value> crowd(rig& on, const settings& set) {
  allow_many_files();
  client::client api(on.server_address());
  const std::string definition = STET_TRY(rig::pin(api, {"waiting.yaml"}));
  waiting_workers workers(on, static_cast<std::size_t>(set.at("workers")));
  STET_TRY(workers.await_all());

  sleep_seconds(1);
  const double idle_from = now_ms();
  const double cpu_before = cpu_ms(on.server());
  sleep_seconds(set.at("load-seconds"));
  const double idle_share = (cpu_ms(on.server()) - cpu_before) / (now_ms() - idle_from);

  // Each start has its time, and one that is late counts from then.
  const double count = set.at("tasks-per-second") * set.at("load-seconds");
  const double begin = now_ms() + 100;
  STET_TRY(loop(
      on, 50, count, always, [&](client::client& starter, std::size_t number) -> result<double> {
        const double due = begin + double(number) * 1000 / set.at("tasks-per-second");
        sleep_seconds((due - now_ms()) / 1000);
        STET_TRY(
            starter.call<v1::StartResponse>(rig::start_request(definition, std::to_string(due))));
        return 0;
      }));
  for (const auto patient = within(30); double(workers.delays().size()) < count;
       sleep_seconds(0.1)) {
    if (!patient()) return fail(errc::unavailable, "not all tasks were claimed");
  }
  STET_TRY(workers.check_all_serve());
  return value::map{{"workers", rounded(set.at("workers"))},
                    {"idle_percent_of_a_core", rounded(100 * idle_share)},
                    {"tasks_per_s", rounded(set.at("tasks-per-second"))},
                    {"start_to_claim", spread_of(workers.delays())},
                    {"rss_mib", memory_of(on, "VmRSS")}};
}

}  // namespace stet::bench
