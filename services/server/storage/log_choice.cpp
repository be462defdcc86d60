#include "services/server/storage/log_choice.hpp"

#include "base/text.hpp"
#include "events/kafka/settings.hpp"
#include "os/files.hpp"
#include "os/system.hpp"

namespace stet::server {

kafka_flags with_environment(kafka_flags given) {
  if (given.brokers.empty()) given.brokers = os::env("STET_KAFKA").value_or("");
  if (given.brokers.empty()) return given;
  if (given.topic.empty()) given.topic = os::env("STET_TOPIC").value_or("");
  if (given.options_file.empty()) given.options_file = os::env("STET_KAFKA_CONFIG").value_or("");
  return given;
}

result<std::optional<events::kafka::settings>> choose_log(const kafka_flags& given) {
  if (given.brokers.empty()) {
    if (given.topic.empty() && given.partitions == 0 && given.options_file.empty() &&
        given.options.empty()) {
      return std::nullopt;
    }
    return invalid(
        "--topic, --partitions and the Kafka settings are for a cluster; name its brokers with "
        "--kafka");
  }
  events::kafka::settings chosen{.brokers = given.brokers};
  if (!given.topic.empty()) chosen.topic = given.topic;
  if (given.partitions != 0) chosen.partitions = given.partitions;
  STET_TRY(chosen.check());
  if (!given.options_file.empty()) {
    const result<std::string> text = os::read_file(given.options_file, mib + 1);
    if (!text) return invalid(text.failure().message);
    if (text->size() > mib)
      return invalid(given.options_file, " is too large to be a file of Kafka settings");
    STET_TRY(chosen.pass_all(given.options_file, *text));
  }
  for (const std::string& each : given.options) STET_TRY(chosen.pass(each));
  return std::optional(std::move(chosen));
}

}  // namespace stet::server
