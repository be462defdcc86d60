#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stet {

using duration = std::chrono::microseconds;

/// Microseconds since the Unix epoch, as events store them. Zero means none.
using time_us = std::int64_t;

inline time_us later(time_us time, duration wait) { return time + wait.count(); }

inline constexpr std::uint64_t kib = 1024;
inline constexpr std::uint64_t mib = 1024 * kib;
inline constexpr std::uint64_t gib = 1024 * mib;

/// Reads `500ms`, `30s`, `1.5h`, `7d`, `1h30m`, up to a hundred years.
std::optional<duration> parse_duration(std::string_view text);
std::string format_duration(duration length);

/// Reads `4096`, `16KiB`, `4MiB`, `5GiB`.
std::optional<std::uint64_t> parse_size(std::string_view text);
std::string format_size(std::uint64_t bytes);

/// When the month of `time` began, in UTC.
time_us start_of_month(time_us time);

/// Writes a time by RFC 3339, in UTC.
std::string format_time(time_us time);
/// Reads a time by RFC 3339, with any offset, or a date, which starts at midnight in UTC.
std::optional<time_us> parse_time(const std::string& text);

}  // namespace stet
