#include "services/server/storage/log_choice.hpp"

#include "base/text.hpp"
#include "events/kafka/settings.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace stet::server {

kafka_flags with_environment(kafka_flags flags) {
  if (flags.brokers.empty()) flags.brokers = os::env("STET_KAFKA").value_or("");
  if (flags.brokers.empty()) return flags;
  if (flags.topic.empty()) flags.topic = os::env("STET_TOPIC").value_or("");
  if (flags.options_file.empty()) flags.options_file = os::env("STET_KAFKA_CONFIG").value_or("");
  return flags;
}

result<std::optional<events::kafka::settings>> choose_log(const kafka_flags& flags) {
  if (flags.brokers.empty()) {
    if (flags.topic.empty() && flags.partitions == 0 && flags.options_file.empty() &&
        flags.options.empty()) {
      return std::nullopt;
    }
    return invalid(
        "--topic, --partitions and the Kafka settings are for a cluster; name its brokers with "
        "--kafka");
  }
  events::kafka::settings chosen{.brokers = flags.brokers};
  if (!flags.topic.empty()) chosen.topic = flags.topic;
  if (flags.partitions != 0) chosen.partitions = flags.partitions;
  STET_TRY(chosen.check());
  if (!flags.options_file.empty()) {
    const result<std::string> text = os::read_file(flags.options_file, mib + 1);
    if (!text) return invalid(text.failure().message);
    if (text->size() > mib)
      return invalid(flags.options_file, " is too large to be a file of Kafka settings");
    STET_TRY(chosen.pass_all(flags.options_file, *text));
  }
  for (const std::string& each : flags.options) STET_TRY(chosen.pass(each));
  return std::optional(std::move(chosen));
}

}  // namespace stet::server
