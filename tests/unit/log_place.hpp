#pragma once

#include "events/embedded_log.hpp"
#include "events/kafka/kafka_log.hpp"
#include "os/system.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {

/// Room for a new log: a folder, or a topic if STET_KAFKA names brokers. The same tests run on
/// both.
class log_place {
 public:
  std::unique_ptr<events::event_log> open() const {
    const std::optional<std::string> brokers = os::env("STET_KAFKA");
    if (!brokers) return must(events::open_embedded_log(folder() / "log"));
    return must(
        events::kafka::open_log({*brokers, topic_}, {}, [](const auto&) { return status(); }));
  }

  const fs::path& folder() const { return scratch_.path(); }

 private:
  os::scratch_folder scratch_ = must(os::scratch_folder::make());
  std::string topic_ = os::random_hex();
};

}  // namespace stet::testing
