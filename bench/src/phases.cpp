#include "bench/src/phases.hpp"

#include <csignal>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/lanes.hpp"

namespace stet::bench {
namespace {

result<value> none(rig& /*on*/, const settings& /*set*/) { return value(); }

result<value> latency(rig& on, const settings& set) {
  STET_TRY(run_chains(on, 1, 200, within(3)));
  return spread_of(
      STET_TRY(run_chains(on, 1, set.at("latency-runs"), within(set.at("latency-seconds")))));
}

/// The cost of an element at full size and at a tenth of it. The two take turns, and the small one
/// runs ten times over, so that both see the same machine and do the same amount of work.
result<value> scale(const rig& on, const std::vector<std::string>& files, double size,
                    double rounds) {
  const auto count = static_cast<std::size_t>(size) / 10 * 10;
  if (count == 0) return invalid("a fleet needs at least 10 elements");
  std::vector<double> small;
  std::vector<double> large;
  STET_TRY(on.timed_fleet(files, count));
  while (double(large.size()) < rounds) {
    double sum = 0;
    for (int repeat = 0; repeat < 10; ++repeat) sum += STET_TRY(on.timed_fleet(files, count / 10));
    small.push_back(sum / double(count));
    large.push_back(STET_TRY(on.timed_fleet(files, count)) / double(count));
  }
  return value::map{{"elements", count},
                    {"ms_each", rounded(percentile(large, 0.5))},
                    {"ms_each_at_a_tenth", rounded(percentile(small, 0.5))},
                    {"ratio", rounded(percentile(large, 0.5) / percentile(small, 0.5))},
                    {"peak_rss_mib", memory_of(on, "VmHWM")}};
}

result<value> fan_out(rig& on, const settings& set) {
  return scale(on, {"fan-out.yaml"}, set.at("elements"), set.at("rounds"));
}

result<value> children(rig& on, const settings& set) {
  return scale(on, {"children.yaml", "child.yaml"}, set.at("children"), set.at("rounds"));
}

result<value> traced_runs(const rig& on, const std::string& extra) {
  const fs::path trace = on.folder() / "strace";
  child tracer;
  os::launch strace{.arguments = {"strace", "-f", "-o", trace, "-e", "trace=fsync,fdatasync", "-p",
                                  cat(on.server())}};
  if (!extra.empty()) strace.arguments.insert(strace.arguments.end(), {"-e", extra});
  STET_TRY(tracer.start(strace));
  sleep_seconds(0.5);
  const auto times = STET_TRY(run_chains(on, 1, 5, within(20)));
  tracer.end(SIGINT);
  const std::string calls = STET_TRY(os::read_file(trace));
  const auto syncs = std::ranges::count_if(
      split(calls, '\n'), [](auto line) { return line.find("sync(") != line.npos; });
  return value::map{{"syncs_per_run", rounded(double(syncs) / double(times.size()))},
                    {"p50_ms", rounded(percentile(times, 0.5))}};
}

/// Counts the server's syncs, then makes each slower. A run slows by the delay for each that it
/// waits for.
result<value> sync(rig& on, const settings& /*set*/) {
  constexpr int delay_ms = 50;
  const value plain = STET_TRY(traced_runs(on, ""));
  const value delayed =
      STET_TRY(traced_runs(on, cat("inject=fsync,fdatasync:delay_exit=", delay_ms * 1000)));
  const auto slower_ms =
      double(delayed.field("p50_ms")->number() - plain.field("p50_ms")->number());
  return value::map{{"plain", plain},
                    {"delayed", delayed},
                    {"delay_ms", delay_ms},
                    {"syncs_waited_per_run", rounded(slower_ms / delay_ms)}};
}

}  // namespace

const std::map<std::string, phase>& phases() {
  static const std::map<std::string, phase> all = {
      {"none", none},   {"children", children}, {"fan-out", fan_out},   {"latency", latency},
      {"flood", flood}, {"load", load},         {"park", park},         {"sync", sync},
      {"crowd", crowd}, {"history", history},   {"long-run", long_run}, {"timers", timers}};
  return all;
}

}  // namespace stet::bench
