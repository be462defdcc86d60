// One team's time from start to claim: alone, beside a team that runs all the chains that the
// server will take, and beside one that piles up tasks.
#include <sched.h>
#include <unistd.h>

#include <cmath>
#include <future>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"
#include "bench/src/step_worker.hpp"
#include "os/system.hpp"
#include "services/protocol/tokens.hpp"

namespace stet::bench {
namespace {

constexpr double seconds_between_starts = 0.01;

/// Starts runs of one task, and has a worker waiting for each.
class quiet_team {
 public:
  explicit quiet_team(const rig& on)
      : starter_(on.server_address().for_team("quiet")),
        worker_(on.server_address().for_team("quiet")) {}

  result<value::map> measure(double seconds) {
    if (definition_.empty()) STET_TRY(found());
    std::vector<double> times;
    for (const patience more = within(seconds); more();)
      times.push_back(STET_TRY(start_to_claim()));
    return spread_of(times);
  }

 private:
  status found() {
    v1::CreateTeamRequest create;
    create.set_request_id(os::random_hex());
    create.mutable_token()->set_principal("administrator");
    create.mutable_token()->set_hash(tokens::hash_of(tokens::make("quiet")));
    STET_TRY(starter_.call<v1::CreateTeamResponse>(create));
    definition_ = STET_TRY(rig::pin(starter_, {"waiting.yaml"}));
    return {};
  }

  result<double> start_to_claim() {
    auto claimed = std::async(std::launch::async, [&] { return take_task(); });
    sleep_seconds(seconds_between_starts);
    const double begin = now_ms();
    STET_TRY(starter_.call<v1::StartResponse>(rig::start_request(definition_, rig::new_payload())));
    return STET_TRY(claimed.get()) - begin;
  }

  /// Gives the time of the claim.
  result<double> take_task() {
    v1::ClaimRequest claim;
    claim.set_request_id(os::random_hex());
    claim.mutable_worker()->set_id("quiet");
    claim.mutable_worker()->add_queues("waiting");
    claim.set_slots(1);
    claim.set_wait_ms(30'000);
    const v1::ClaimResponse given = STET_TRY(worker_.call<v1::ClaimResponse>(claim));
    const double claimed = now_ms();
    if (given.assignments().empty()) return fail(errc::unavailable, "the quiet team was starved");
    v1::CompleteRequest complete;
    *complete.mutable_worker() = claim.worker();
    v1::Result& done = *complete.add_results();
    *done.mutable_attempt() = given.assignments(0).attempt();
    done.mutable_output()->set_text("done");
    STET_TRY(worker_.call<v1::CompleteResponse>(complete));
    return claimed;
  }

  client::client starter_;
  client::client worker_;
  std::string definition_;
};

/// The flood would come from other machines, so its threads get only the CPU that no one else
/// wants.
void yield_to_all(pid_t thread) {
  const sched_param none{};
  ::sched_setscheduler(thread, SCHED_IDLE, &none);
}

/// Measures the quiet team while the other keeps `in-flight` of `each` going, from a process of its
/// own, so that the two share no lock.
result<value::map> beside(const rig& on, const settings& set, quiet_team& quiet,
                          const timed_task& each) {
  const double seconds = set.at("warmup-seconds") + set.at("load-seconds");
  const os::descriptor counter = STET_TRY(os::memory_file());
  std::atomic<std::uint64_t>& runs = *STET_TRY(map_counter(counter.get()));
  const pid_t flooder = ::fork();
  if (flooder < 0) return os::system_error("start", "the flood");
  if (flooder == 0) {
    yield_to_all(0);
    if (const auto done = loop(on, set.at("in-flight"), HUGE_VAL, within(seconds), each))
      runs = done->size();
    ::_exit(0);
  }
  sleep_seconds(set.at("warmup-seconds"));
  result<value::map> figures = quiet.measure(set.at("load-seconds"));
  os::wait_for(flooder);
  if (runs == 0) return fail(errc::internal, "the flood failed");
  if (figures) (*figures)["flood_runs_per_s"] = rounded(double(runs) / seconds);
  return figures;
}

}  // namespace

result<value> flood(rig& on, const settings& set) {
  for (const auto& thread : fs::directory_iterator(cat("/proc/", on.worker(), "/task")))
    yield_to_all(number_in<pid_t>(thread.path().filename().native()).value_or(on.worker()));
  client::client loud(on.server_address());
  const std::string unserved = STET_TRY(rig::pin(loud, {"waiting.yaml"}));
  const timed_task run_chain = [&](client::client& api, std::size_t) { return on.timed_run(api); };
  const timed_task pile_up = [&](client::client& api, std::size_t) -> result<double> {
    STET_TRY(api.call<v1::StartResponse>(rig::start_request(unserved, rig::new_payload())));
    return 0;
  };

  quiet_team quiet(on);
  STET_TRY(quiet.measure(1));
  const value alone = STET_TRY(quiet.measure(set.at("load-seconds")));
  value::map all = {{"alone", alone}};
  for (const auto& [name, each] : {std::pair{"chains", run_chain}, {"backlog", pile_up}}) {
    value::map figures = STET_TRY(beside(on, set, quiet, each));
    figures["p99_ratio"] =
        rounded(double(figures.at("p99_ms").number() / alone.field("p99_ms")->number()));
    all[name] = std::move(figures);
  }
  return all;
}

}  // namespace stet::bench
