// Each benchmark sets its own time, so what a report must say is known.
#include <benchmark/benchmark.h>

#include <limits>

namespace {

void two_ms(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(0.002);
}

// 1 ms at the first repetition, 2 ms at the second, and so on.
void rising(benchmark::State& state) {
  static int repetition = 0;
  ++repetition;
  for (auto _ : state) state.SetIterationTime(repetition * 0.001);
}

void broken(benchmark::State& state) {
  for (auto _ : state) {
    state.SkipWithError("no device");
    break;
  }
}

void counters(benchmark::State& state) {
  two_ms(state);
  state.counters["ratio"] = std::numeric_limits<double>::quiet_NaN();
  state.counters["most"] = std::numeric_limits<double>::infinity();
  state.counters["least"] = -std::numeric_limits<double>::infinity();
}

}  // namespace

BENCHMARK(two_ms)->Name("unit_ns")->UseManualTime()->Unit(benchmark::kNanosecond);
BENCHMARK(two_ms)->Name("unit_us")->UseManualTime()->Unit(benchmark::kMicrosecond);
BENCHMARK(two_ms)->Name("unit_ms")->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(two_ms)->Name("unit_s")->UseManualTime()->Unit(benchmark::kSecond);
BENCHMARK(rising)->UseManualTime()->Iterations(1);
BENCHMARK(broken);
BENCHMARK(counters)->UseManualTime();

BENCHMARK_MAIN();
