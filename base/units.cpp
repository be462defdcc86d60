#include "base/units.hpp"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "base/text.hpp"

namespace stet {
namespace {

using namespace std::chrono_literals;

struct time_unit {
  std::string_view name;
  duration length;
};
constexpr std::array<time_unit, 5> time_units = {
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}}};

struct size_unit {
  std::string_view name;
  std::uint64_t bytes;
};
constexpr std::array<size_unit, 3> size_units = {{{"GiB", gib}, {"MiB", mib}, {"KiB", kib}}};

constexpr std::string_view numerals = "0123456789.";

std::string_view take(std::string_view& text, std::size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::optional<duration> parse_duration(std::string_view text) {
  constexpr duration longest = 24h * 365 * 100;
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const auto count = number_in<double>(take(text, text.find_first_not_of(numerals)));
    const std::string_view name = take(text, text.find_first_of(numerals));
    const auto* unit = std::ranges::find(time_units, name, &time_unit::name);
    if (!count || unit == time_units.end()) return std::nullopt;
    total += *count * static_cast<double>(unit->length.count());
  }
  if (total > static_cast<double>(longest.count())) return std::nullopt;
  return duration(std::llround(total));
}

std::string format_duration(duration length) {
  if (length < 1s) return cat(std::max(length, duration{}) / 1ms, "ms");
  if (length < 1min) {
    const auto tenths = length / 100ms;
    return cat(tenths / 10, tenths % 10 == 0 ? "" : cat(".", tenths % 10), "s");
  }
  const auto* unit =
      std::ranges::find_if(time_units, [&](auto each) { return length >= each.length; });
  const auto rest = length % unit->length / unit[1].length;
  return cat(length / unit->length, unit->name, rest == 0 ? "" : cat(rest, unit[1].name));
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  for (const auto& [name, bytes] : size_units) {
    if (!text.ends_with(name)) continue;
    const auto count = number_in<std::uint32_t>(text.substr(0, text.size() - name.size()));
    return count ? std::optional(*count * bytes) : std::nullopt;
  }
  return number_in<std::uint64_t>(text);
}

std::string format_size(std::uint64_t bytes) {
  for (const auto& unit : size_units) {
    if (bytes >= unit.bytes && bytes % unit.bytes == 0) {
      return cat(bytes / unit.bytes, " ", unit.name);
    }
  }
  return counted(bytes, "byte");
}

std::optional<time_us> parse_time(const std::string& text) {
  google::protobuf::Timestamp read;
  const bool is_date = text.find('T') == std::string::npos;
  if (!google::protobuf::util::TimeUtil::FromString(is_date ? text + "T00:00:00Z" : text, &read))
    return std::nullopt;
  return google::protobuf::util::TimeUtil::TimestampToMicroseconds(read);
}

time_us start_of_month(time_us time) {
  using namespace std::chrono;
  const year_month_day date(floor<days>(sys_time<microseconds>(microseconds(time))));
  return microseconds(sys_days(date.year() / date.month() / 1).time_since_epoch()).count();
}

std::string format_time(time_us time) {
  const std::time_t seconds = time / 1'000'000;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%FT%T", &parts));
  return cat(text, ".", std::to_string(1'000'000 + time % 1'000'000).substr(1), "Z");
}

}  // namespace stet
