#pragma once

#include <bitset>
#include <chrono>
#include <optional>

#include "base/result.hpp"

namespace stet::team {

/// A cron expression, over the readings of a wall clock. It knows no time zone.
class cron {
 public:
  using reading = std::chrono::local_seconds;

  /// Five fields, or six with the seconds first, or `@hourly`, `@daily`, `@weekly` or `@monthly`.
  static result<cron> parse(std::string_view text);

  /// The first that it names after `time`, if it ever names one.
  std::optional<reading> next_after(reading time) const;
  bool names_every_hour() const { return hours_.count() == 24; }

 private:
  using field = std::bitset<60>;

  bool names(std::chrono::local_days day) const;

  field seconds_, minutes_, hours_, days_, months_, weekdays_;
  /// Where both the day and the weekday are restricted, either will do.
  bool either_day_ = false;
};

}  // namespace stet::team
