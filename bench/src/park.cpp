// What runs cost that wait for a signal.
#include <csignal>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"

namespace stet::bench {
namespace {

value footprint(const rig& on) {
  double bytes = 0;
  std::error_code vanished;
  for (const auto& entry : fs::recursive_directory_iterator(on.folder() / "data")) {
    const std::uintmax_t size = entry.file_size(vanished);
    if (!vanished) bytes += double(size);
  }
  return value::map{{"rss_mib", memory_of(on, "VmRSS")},
                    {"disk_mib", rounded(bytes / double(mib))}};
}

std::string parked_id(std::size_t number) { return hex(sha256(cat(number)).substr(0, 8)); }

status park_all(const rig& on, const std::vector<std::string>& payloads) {
  const std::uint64_t executed = on.steps_executed();
  STET_TRY(loop(on, 100, double(payloads.size()), always,
                [&](client::client& api, std::size_t number) -> result<double> {
                  STET_TRY(on.park(api, parked_id(number), payloads[number]));
                  return 0;
                }));
  for (const auto patient = within(300); on.steps_executed() < executed + payloads.size();
       sleep_seconds(0.01)) {
    if (!patient()) return fail(errc::unavailable, "the parked runs' steps were not all executed");
  }
  return {};
}

/// From the start of the process until a new chain has given its result.
result<value> restart_after(rig& on, int signal) {
  on.stop(signal);
  const double begin = now_ms();
  STET_TRY(on.start_again());
  client::client api(on.server_address());
  STET_TRY(on.timed_run(api));
  return rounded(now_ms() - begin);
}

/// Three times in turn, so that both servers see the same machine.
result<value> load_beside_an_empty_server(rig& on, const settings& set) {
  std::vector<double> full;
  std::vector<double> empty;
  const auto rate_on = [&](rig& server) -> result<double> {
    return double(STET_TRY(load(server, set))["steps_per_s"].number());
  };
  while (full.size() < 3) {
    empty.push_back(STET_TRY(rate_on(*STET_TRY(rig::start(on.brokers())))));
    full.push_back(STET_TRY(rate_on(on)));
  }
  return value::map{{"steps_per_s", rounded(percentile(full, 0.5))},
                    {"steps_per_s_when_empty", rounded(percentile(empty, 0.5))},
                    {"peak_rss_mib", memory_of(on, "VmHWM")}};
}

}  // namespace

result<value> park(rig& on, const settings& set) {
  std::vector<std::string> payloads(static_cast<std::size_t>(set.at("park-runs")));
  std::ranges::generate(payloads, rig::new_payload);
  value::map figures = {{"runs", payloads.size()}, {"before", footprint(on)}};
  const double begin = now_ms();
  STET_TRY(park_all(on, payloads));
  figures["runs_per_s"] = rounded(double(payloads.size()) * 1000 / (now_ms() - begin));
  figures["parked"] = footprint(on);
  sleep_seconds(set.at("settle-seconds"));
  figures["settled"] = footprint(on);
  figures["load"] = STET_TRY(load_beside_an_empty_server(on, set));
  figures["restart_after_kill_9_ms"] = STET_TRY(restart_after(on, SIGKILL));
  figures["restart_after_sigterm_ms"] = STET_TRY(restart_after(on, SIGTERM));

  client::client api(on.server_address());
  int woken = 0;
  for (std::size_t number = 0; number < payloads.size();
       number += (payloads.size() + 99) / 100, ++woken)
    STET_TRY(rig::wake(api, parked_id(number), payloads[number]));
  figures["woken"] = woken;
  return figures;
}

}  // namespace stet::bench
