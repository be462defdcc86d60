#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace stet::events::kafka {

/// librdkafka's settings, by its own names.
using options = std::map<std::string, std::string>;

/// Where a cluster's log is.
struct settings {
  /// `HOST:PORT`, with commas between.
  std::string brokers;
  std::string topic = "stet";
  /// How many partitions the log has, or a new one is to have.
  std::optional<std::uint32_t> partitions;
  /// The id of the log that is expected there. With one, no new log is made.
  std::string known_log;
  /// The user's options for librdkafka: TLS, SASL and the like.
  options passed;

  /// Takes `NAME=VALUE`, unless librdkafka does not know it or the log's safety rests on it.
  status pass(std::string_view setting);

  /// Takes a file of `NAME=VALUE` lines and `#` comment lines. Errors start `file:line:1:`.
  status pass_all(const std::string& file, std::string_view text);

  status check() const;
};

}  // namespace stet::events::kafka
