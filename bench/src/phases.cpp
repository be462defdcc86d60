#include "bench/src/phases.hpp"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <future>

#include "base/text.hpp"
#include "bench/src/flood.hpp"
#include "bench/src/lanes.hpp"

namespace stet::bench {
namespace {

constexpr double steps_per_run = 10;

double cpu_ms(pid_t process) {
  const result<std::string> facts = os::read_file(cat("/proc/", process, "/stat"));
  if (!facts) return 0;
  const auto fields = split(std::string_view(*facts).substr(facts->rfind(')') + 2), ' ');
  return 10 * (number_in<double>(fields.at(11)).value_or(0) +
               number_in<double>(fields.at(12)).value_or(0));
}

result<value> none(const rig& /*on*/, const settings& /*set*/) { return value(); }

result<value> latency(const rig& on, const settings& set) {
  STET_TRY(run_chains(on, 1, 200, within(3)));
  const auto times =
      STET_TRY(run_chains(on, 1, set.at("latency-runs"), within(set.at("latency-seconds"))));
  return value::map{{"samples", times.size()},
                    {"p50_ms", rounded(percentile(times, 0.5))},
                    {"p99_ms", rounded(percentile(times, 0.99))}};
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

result<value> fan_out(const rig& on, const settings& set) {
  return scale(on, {"fan-out.yaml"}, set.at("elements"), set.at("rounds"));
}

result<value> children(const rig& on, const settings& set) {
  return scale(on, {"children.yaml", "child.yaml"}, set.at("children"), set.at("rounds"));
}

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

result<value> load(const rig& on, const settings& set) {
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

result<value> park(const rig& on, const settings& set) {
  std::vector<std::string> payloads(static_cast<std::size_t>(set.at("park-runs")));
  const value before = footprint(on);
  const std::uint64_t executed = on.steps_executed();
  STET_TRY(loop(
      on, 50, double(payloads.size()), [] { return true; },
      [&](client::client& api, std::size_t number) -> result<double> {
        STET_TRY(on.park(api, cat("parked-", number), payloads[number] = rig::new_payload()));
        return 0;
      }));
  for (const auto patient = within(300); on.steps_executed() < executed + payloads.size();
       sleep_seconds(0.01)) {
    if (!patient()) return fail(errc::unavailable, "the parked runs' steps were not all executed");
  }
  const value parked = footprint(on);
  sleep_seconds(set.at("settle-seconds"));
  const value settled = footprint(on);
  client::client api(on.server_address());
  int woken = 0;
  for (std::size_t number = 0; number < payloads.size();
       number += (payloads.size() + 9) / 10, ++woken) {
    STET_TRY(rig::wake(api, cat("parked-", number), payloads[number]));
  }
  return value::map{{"runs", payloads.size()},
                    {"before", before},
                    {"parked", parked},
                    {"settled", settled},
                    {"woken", woken}};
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
result<value> sync(const rig& on, const settings& /*set*/) {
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
      {"none", none},   {"children", children}, {"fan-out", fan_out}, {"latency", latency},
      {"flood", flood}, {"load", load},         {"park", park},       {"sync", sync}};
  return all;
}

value rounded(double number) {
  if (!std::isfinite(number)) return {};
  std::array<char, 32> digits{};
  const char* end =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::scientific, 3).ptr;
  const double short_form = number_in<double>({digits.data(), end}).value_or(number);
  return short_form == std::trunc(short_form) ? value(std::llround(short_form)) : value(short_form);
}

value memory_of(const rig& on, std::string_view field) {
  const auto read = [&](pid_t process) -> value {
    const result<std::string> facts = os::read_file(cat("/proc/", process, "/status"));
    if (!facts) return {};
    const std::string_view rest =
        trim(std::string_view(*facts).substr(facts->find(field) + field.size() + 1));
    return rounded(number_in<double>(rest.substr(0, rest.find(' '))).value_or(0) / 1024);
  };
  return value::map{{"server", read(on.server())}, {"worker", read(on.worker())}};
}

}  // namespace stet::bench
