#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.hpp"
#include "base/units.hpp"

namespace stet {

/// The bounds that users can change, through STET_LIMITS. docs/limits.md explains each.
struct limits {
  std::uint64_t workflow = 4 * mib;
  std::uint64_t nesting = 64;
  std::uint64_t message = 4 * mib;
  std::uint64_t report = 256 * mib;
  std::uint64_t artifact = 5 * gib;
  std::uint64_t output = 256 * mib;
  std::uint64_t value = 16 * mib;
  std::uint64_t inline_value = 16 * kib;
  std::uint64_t batch = 900 * kib;
  std::uint64_t mail = 256 * kib;
  std::uint64_t mailbox = 1000;
  std::uint64_t verdicts = 3;
  std::uint64_t parts = 100'000;
  std::uint64_t connections = 50'000;
  std::uint64_t calls = 30'000;
  std::uint64_t backlog = 2000;
  std::uint64_t turns = 8;
  std::uint64_t intake = 128 * mib;
  duration request = std::chrono::seconds(10);
  duration lease = std::chrono::seconds(30);
  duration cancel = std::chrono::seconds(10);
  duration gap = std::chrono::seconds(10);
  duration idle = std::chrono::minutes(1);
  duration expiry = std::chrono::days(1);
  duration overdue = std::chrono::hours(1);
  duration stale = std::chrono::minutes(10);
  /// Zero keeps runs for ever.
  duration retention{};
};

/// Reads changes to the defaults, written `report=1GiB,lease=10s`.
result<limits> parse_limits(std::string_view text);

/// The refusal of something that passes the limit `name`.
error over_limit(std::string_view subject, std::string_view name, std::uint64_t bytes);

}  // namespace stet
