// chain10: one run is ten durable no-op steps in a row that pass on 256 bytes. A client starts each
// run and waits for its result. Client, worker and server are three processes on the public API.
#include <unistd.h>

#include <thread>

#include "base/text.hpp"
#include "bench/src/gauges.hpp"
#include "bench/src/phases.hpp"
#include "bench/src/step_worker.hpp"
#include "core/value/json.hpp"
#include "core/workflow/model.hpp"
#include "os/system.hpp"

namespace stet::bench {
namespace {

struct plan {
  std::string variant = "default";
  std::vector<std::string> phases = {"latency", "load"};
  settings numbers = {
      {"latency-seconds", 15},    {"latency-runs", 2000},   {"in-flight", 200},
      {"warmup-seconds", 5},      {"load-seconds", 15},     {"load-runs", 200'000},
      {"park-runs", 10'000},      {"settle-seconds", 70},   {"limit-seconds", 600},
      {"elements", 10'000},       {"children", 1000},       {"rounds", 5},
      {"events", 100'000},        {"history-runs", 20'000}, {"workers", 10'000},
      {"tasks-per-second", 1000}, {"timers", 100'000},      {"timers-in-seconds", 30}};

  status set(const std::string& name, std::string_view text) {
    if (name == "variant") {
      variant = text;
      return text == "default" || text == "kafka"
                 ? status()
                 : invalid("the variants are `default` and `kafka`");
    }
    if (name == "phases") {
      phases.clear();
      for (const std::string_view each : split(text, ',')) {
        if (bench::phases().contains(phases.emplace_back(each))) continue;
        return invalid("there is no phase `", each, "`",
                       suggest(each, workflow::names_in(bench::phases())));
      }
      return {};
    }
    if (!numbers.contains(name))
      return invalid("there is no option --", name, suggest(name, workflow::names_in(numbers)));
    numbers[name] = number_in<double>(text).value_or(0);
    return numbers[name] > 0 ? status() : invalid("--", name, " must be a positive number");
  }
};

result<plan> read_plan(const std::vector<std::string>& arguments) {
  plan made;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto parts = split(arguments[at], '=');
    if (!parts[0].starts_with("--") || (parts.size() == 1 && ++at == arguments.size())) {
      return invalid("options are written --NAME VALUE, as in --phases latency,load");
    }
    STET_TRY(
        made.set(std::string(parts[0].substr(2)), parts.size() > 1 ? parts[1] : arguments[at]));
  }
  return made;
}

result<std::string> brokers_for(const plan& asked) {
  if (asked.variant != "kafka") return "";
  if (auto brokers = os::env("STET_KAFKA")) return *std::move(brokers);
  return invalid("the `kafka` variant needs brokers in STET_KAFKA; bench/chain10 starts one");
}

status measure(const std::vector<std::string>& arguments) {
  const plan asked = STET_TRY(read_plan(arguments));
  ::alarm(static_cast<unsigned>(asked.numbers.at("limit-seconds")) + 1);

  const double begin = now_ms();
  const std::unique_ptr<rig> on = STET_TRY(rig::start(STET_TRY(brokers_for(asked))));
  client::client api(on->server_address());
  STET_TRY(on->timed_run(api));
  value::map line = {{"peer", "stet"},
                     {"variant", asked.variant},
                     {"first_run_ms", rounded(now_ms() - begin)},
                     {"versions", value::map{{"server", STET_VERSION}}},
                     {"cores", std::thread::hardware_concurrency()}};
  std::this_thread::sleep_for(std::chrono::seconds(3));
  line["idle_rss_mib"] = memory_of(*on, "VmRSS");
  for (const std::string& name : asked.phases) {
    const value figures = STET_TRY(phases().at(name)(*on, asked.numbers));
    if (!figures.is_null()) line[name] = figures;
  }
  return os::write_all(STDOUT_FILENO, to_json(line) + "\n");
}

}  // namespace
}  // namespace stet::bench

int main(int count, char** given) {
  using namespace stet;
  const std::vector<std::string> arguments(given + 1, given + count);
  const bool is_worker = count == 3 && arguments[0] == bench::worker_argument;
  const status done =
      is_worker ? bench::run_step_worker(arguments[1], 3) : bench::measure(arguments);
  if (done) return 0;
  best_effort(os::write_all(STDERR_FILENO, cat("chain10: ", done.failure().message, "\n")));
  ::_exit(done.failure().code == errc::invalid_argument ? 2 : 1);
}
