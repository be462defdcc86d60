#include "events/kafka/settings.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "events/kafka/handle.hpp"
#include "os/socket.hpp"

namespace stet::events::kafka {
namespace {

/// With another value, one of these could lose a record or leave a partition with no owner.
constexpr std::array<std::string_view, 11> reserved = {"acks",
                                                       "isolation.level",
                                                       "auto.offset.reset",
                                                       "delivery.report.only.error",
                                                       "enable.idempotence",
                                                       "group.protocol",
                                                       "transactional.id",
                                                       "partition.assignment.strategy",
                                                       "request.required.acks",
                                                       "enable.partition.eof",
                                                       "allow.auto.create.topics"};

constexpr std::string_view topic_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

}  // namespace

status settings::pass(std::string_view setting) {
  const std::size_t sign = setting.find('=');
  // The text may be a password that has lost its name, so it is not repeated.
  if (sign == std::string_view::npos) return invalid("a Kafka setting is written NAME=VALUE");
  const std::string name(trim(setting.substr(0, sign)));
  const std::string content(trim(setting.substr(sign + 1)));
  if (std::ranges::count(reserved, name.starts_with("topic.") ? name.substr(6) : name) > 0) {
    return invalid("Stet's guarantees rest on its own value of the Kafka setting `", name,
                   "`; leave it out");
  }
  if (name == "bootstrap.servers" || name == "metadata.broker.list") {
    return invalid("give the brokers with --kafka, and leave `", name, "` out");
  }
  if ((name.ends_with("message.timeout.ms") || name.ends_with("delivery.timeout.ms")) &&
      number_in<int>(content) == 0) {
    return invalid("with `", name,
                   "=0` a node could never stop while Kafka is away; give it a limit");
  }
  STET_TRY(check_option(name, content));
  passed[name] = content;
  return {};
}

status settings::pass_all(const std::string& file, std::string_view text) {
  std::size_t number = 0;
  for (const std::string_view line : split(without_bom(text), '\n')) {
    ++number;
    if (trim(line).find('\r') != std::string_view::npos)
      return invalid(file, ":", number,
                     ":1: a line ends in a lone CR; save the file with LF or CRLF");
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    if (const status taken = pass(line); !taken)
      return invalid(file, ":", number, ":1: ", taken.failure().message);
  }
  return {};
}

status settings::check() const {
  for (const std::string_view broker : split(brokers, ',')) {
    if (!os::parse_host_and_port(trim(broker))) {
      return invalid("the broker `", broker, "` is not HOST:PORT, such as 127.0.0.1:9092");
    }
  }
  if (topic.empty() || topic.size() > 249 || topic.starts_with('.') ||
      topic.find_first_not_of(topic_letters) != std::string::npos) {
    return invalid("`", clip(topic, 260),
                   "` cannot be a topic's name; use up to 249 letters, digits, `.`, `_` or `-`");
  }
  return {};
}

}  // namespace stet::events::kafka
