// Steps a second, counted where they execute.
#include <unistd.h>

#include <cmath>
#include <future>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"
#include "bench/src/phases.hpp"

namespace stet::bench {
namespace {

constexpr double steps_per_run = 10;

struct sample {
  explicit sample(const rig& on)
      : executed(double(on.steps_executed())),
        cpu{{"server", cpu_ms(on.server())},
            {"worker", cpu_ms(on.worker())},
            {"client", cpu_ms(::getpid())}} {}

  double at = now_ms();
  double executed;
  std::map<std::string, double> cpu;
};

}  // namespace

result<value> load(rig& on, const settings& set) {
  std::atomic<bool> open = true;
  const sample first(on);
  auto running = std::async(std::launch::async, [&] {
    return run_chains(on, set.at("in-flight"), set.at("load-runs"), [&] { return open.load(); });
  });
  sleep_seconds(set.at("warmup-seconds"));
  const sample from(on);
  sleep_seconds(set.at("load-seconds"));
  const sample to(on);
  open = false;
  const auto runs = double(STET_TRY(running.get()).size());
  const sample last(on);
  if (runs >= set.at("load-runs")) return invalid("the load ran out of runs: raise --load-runs");

  const double steps = to.executed - from.executed;
  value::map cpu;
  for (const auto& [process, spent] : to.cpu)
    cpu[process] = rounded((spent - from.cpu.at(process)) / steps);
  return value::map{
      {"in_flight", rounded(set.at("in-flight"))},
      {"window_s", rounded((to.at - from.at) / 1000)},
      {"steps_per_s", rounded(steps * 1000 / (to.at - from.at))},
      {"overall_steps_per_s", rounded(runs * steps_per_run * 1000 / (last.at - first.at))},
      {"runs", std::llround(runs)},
      {"repeated_steps", std::llround(last.executed - first.executed - runs * steps_per_run)},
      {"cpu_ms_per_step", cpu},
      {"peak_rss_mib", memory_of(on, "VmHWM")}};
}

}  // namespace stet::bench
