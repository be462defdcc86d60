#include "bench/src/lanes.hpp"

#include <future>

namespace stet::bench {

void sleep_seconds(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

patience within(double seconds) {
  return [end = now_ms() + seconds * 1000] { return now_ms() < end; };
}

result<std::vector<double>> loop(const rig& on, double width, double count, const patience& more,
                                 const timed_task& each) {
  std::atomic<std::size_t> started = 0;
  const auto lane = [&]() -> result<std::vector<double>> {
    client::client api(on.server_address());
    std::vector<double> times;
    for (std::size_t number = started++; double(number) < count && more(); number = started++) {
      times.push_back(STET_TRY(each(api, number)));
    }
    return times;
  };
  std::vector<std::future<result<std::vector<double>>>> lanes;
  while (double(lanes.size()) < width) lanes.push_back(std::async(std::launch::async, lane));
  std::vector<double> all;
  for (auto& running : lanes) std::ranges::copy(STET_TRY(running.get()), std::back_inserter(all));
  return all;
}

result<std::vector<double>> run_chains(const rig& on, double width, double count,
                                       const patience& more) {
  return loop(on, width, count, more,
              [&](client::client& api, std::size_t) { return on.timed_run(api); });
}

}  // namespace stet::bench
