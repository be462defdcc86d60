#include "bench/src/gauges.hpp"

#include <cmath>

#include "base/text.hpp"

namespace stet::bench {

double percentile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  return samples.at(static_cast<std::size_t>(std::ceil(share * double(samples.size()))) - 1);
}

value::map spread_of(const std::vector<double>& times_ms) {
  return {{"samples", times_ms.size()},
          {"p50_ms", rounded(percentile(times_ms, 0.5))},
          {"p99_ms", rounded(percentile(times_ms, 0.99))},
          {"max_ms", rounded(percentile(times_ms, 1))}};
}

double cpu_ms(pid_t process) {
  const result<std::string> facts = os::read_file(cat("/proc/", process, "/stat"));
  if (!facts) return 0;
  const auto fields = split(std::string_view(*facts).substr(facts->rfind(')') + 2), ' ');
  return 10 * (number_in<double>(fields.at(11)).value_or(0) +
               number_in<double>(fields.at(12)).value_or(0));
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
