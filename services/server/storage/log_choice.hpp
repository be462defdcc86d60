#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace stet::events::kafka {
struct settings;
}

namespace stet::server {

/// What the flags of `stet serve` say of Kafka.
struct kafka_flags {
  std::string brokers;
  std::string topic;
  /// Zero if it was not given.
  std::uint32_t partitions = 0;
  std::string options_file;
  std::vector<std::string> options;
};

/// Fills in what the flags leave out from STET_KAFKA, STET_TOPIC and STET_KAFKA_CONFIG.
kafka_flags with_environment(kafka_flags flags);

/// Kafka's settings, or none if no brokers are named: the log is then the home's own.
result<std::optional<events::kafka::settings>> choose_log(const kafka_flags& flags);

}  // namespace stet::server
