#include "events/kafka/topic.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::events::kafka {
namespace {

struct required_setting {
  const char* name;
  const char* content;
  const char* or_else;
};

constexpr std::array<required_setting, 4> required = {{
    {"cleanup.policy", "delete", "Kafka would compact its records away"},
    {"retention.ms", "-1", "Kafka would delete its old records"},
    {"retention.bytes", "-1", "Kafka would delete its old records"},
    {"unclean.leader.election.enable", "false", "a broker that lacks records could become leader"},
}};

struct topic_metadata {
  std::uint32_t brokers = 0;
  std::int32_t some_broker = 0;
  /// Zero if there is no such topic.
  std::uint32_t partitions = 0;
  std::uint32_t replicas = 0;
};

result<topic_metadata> describe(const handle& client) {
  const owned<rd_kafka_topic_t> topic(
      rd_kafka_topic_new(client.get(), client.topic().c_str(), nullptr));
  const rd_kafka_metadata_t* described = nullptr;
  const auto code = rd_kafka_metadata(client.get(), 0, topic.get(), &described, request_timeout_ms);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client.failure(code);
  const owned<const rd_kafka_metadata_t> metadata(described);
  topic_metadata found{.brokers = static_cast<std::uint32_t>(metadata->broker_cnt)};
  if (found.brokers > 0) found.some_broker = metadata->brokers->id;
  for (const rd_kafka_metadata_topic_t& each : std::span(metadata->topics, metadata->topic_cnt)) {
    if (each.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
    if (each.partition_cnt == 0) return client.failure(each.err);
    found.partitions = each.partition_cnt;
    found.replicas = each.partitions->replica_cnt;
  }
  return found;
}

/// Makes an admin call through `ask(options, queue)`, and waits for its result.
template <class Ask>
result<owned<rd_kafka_event_t>> administer(const handle& client, Ask ask) {
  const owned<rd_kafka_queue_t> queue(rd_kafka_queue_new(client.get()));
  const owned<rd_kafka_AdminOptions_t> admin(
      rd_kafka_AdminOptions_new(client.get(), RD_KAFKA_ADMIN_OP_ANY));
  rd_kafka_AdminOptions_set_request_timeout(admin.get(), request_timeout_ms, nullptr, 0);
  ask(admin.get(), queue.get());
  owned<rd_kafka_event_t> outcome(rd_kafka_queue_poll(queue.get(), 2 * request_timeout_ms));
  const auto code = outcome ? rd_kafka_event_error(outcome.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT;
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client.failure(code);
  return outcome;
}

status create(const handle& client, const topic_metadata& wanted, const limits& bounds) {
  const owned<rd_kafka_NewTopic_t> topic(
      rd_kafka_NewTopic_new(client.topic().c_str(), static_cast<int>(wanted.partitions),
                            static_cast<int>(wanted.replicas), nullptr, 0));
  const auto set = [&](const char* name, const std::string& content) {
    rd_kafka_NewTopic_set_config(topic.get(), name, content.c_str());
  };
  for (const required_setting& each : required) set(each.name, each.content);
  set("max.message.bytes", cat(2 * bounds.batch));
  set("min.insync.replicas", cat(std::min(wanted.replicas, 2U)));
  // Kafka's durability is its replicas. A record that has none must be on disk instead.
  if (wanted.replicas == 1) set("flush.messages", "1");

  const auto outcome = STET_TRY(administer(client, [&](auto* admin, auto* queue) {
    rd_kafka_NewTopic_t* only = topic.get();
    rd_kafka_CreateTopics(client.get(), &only, 1, admin, queue);
  }));
  std::size_t count = 0;
  const rd_kafka_topic_result_t* made = *rd_kafka_CreateTopics_result_topics(outcome.get(), &count);
  const auto code = rd_kafka_topic_result_error(made);
  if (code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) return {};
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* reason = rd_kafka_topic_result_error_string(made);
    return fail(errc::failed_precondition, "Kafka would not create the topic `", client.topic(),
                "`: ", reason != nullptr ? reason : rd_kafka_err2str(code),
                "; create it as docs/cluster.md says");
  }
  os::log(cat("created the topic `", client.topic(), "`, with ",
              counted(wanted.partitions, "partition"), " and ",
              counted(wanted.replicas, "replica")));
  return {};
}

result<options> read_settings(const handle& client, rd_kafka_ResourceType_t type,
                              const std::string& name) {
  const owned<rd_kafka_ConfigResource_t> resource(rd_kafka_ConfigResource_new(type, name.c_str()));
  const auto outcome = STET_TRY(administer(client, [&](auto* admin, auto* queue) {
    rd_kafka_ConfigResource_t* only = resource.get();
    rd_kafka_DescribeConfigs(client.get(), &only, 1, admin, queue);
  }));
  std::size_t count = 0;
  const auto* described = *rd_kafka_DescribeConfigs_result_resources(outcome.get(), &count);
  const auto code = rd_kafka_ConfigResource_error(described);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client.failure(code);
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(described, &count);
  options found;
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    if (const char* content = rd_kafka_ConfigEntry_value(entry))
      found[rd_kafka_ConfigEntry_name(entry)] = content;
  }
  return found;
}

result<offsets> list_ends(const handle& client, std::uint32_t partitions) {
  const owned<rd_kafka_topic_partition_list_t> asked(
      rd_kafka_topic_partition_list_new(static_cast<int>(partitions)));
  for (std::int32_t number = 0; std::cmp_less(number, partitions); ++number) {
    // As a time, this stands for the end.
    rd_kafka_topic_partition_list_add(asked.get(), client.topic().c_str(), number)->offset =
        RD_KAFKA_OFFSET_END;
  }
  const auto code = rd_kafka_offsets_for_times(client.get(), asked.get(), request_timeout_ms);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client.failure(code);
  offsets ends(partitions);
  for (const rd_kafka_topic_partition_t& each : std::span(asked->elems, asked->cnt)) {
    if (each.err != RD_KAFKA_RESP_ERR_NO_ERROR) return client.failure(each.err);
    if (each.offset < 0) return client.failure(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE);
    ends.at(each.partition) = each.offset;
  }
  return ends;
}

/// Tries again for as long as Kafka is given, since news of a new topic or leader takes a moment to
/// reach every broker.
template <class Try>
auto with_retries(Try once) {
  const auto give_up = std::chrono::steady_clock::now() + request_timeout;
  auto outcome = once();
  while (!outcome && outcome.failure().code == errc::unavailable &&
         std::chrono::steady_clock::now() < give_up) {
    std::this_thread::sleep_for(20ms);
    outcome = once();
  }
  return outcome;
}

}  // namespace

result<bool> has_topic(const handle& client) { return STET_TRY(describe(client)).partitions > 0; }

status create_topic(const handle& client, std::uint32_t partitions, const limits& bounds) {
  const topic_metadata live = STET_TRY(describe(client));
  // Kafka lists only the brokers that are up. How it keeps its groups' offsets tells how many it
  // has.
  result<options> broker = read_settings(client, RD_KAFKA_RESOURCE_BROKER, cat(live.some_broker));
  if (!broker && broker.failure().code == errc::unavailable) return broker.failure();
  const auto known = broker
                         ? number_in<std::uint32_t>((*broker)["offsets.topic.replication.factor"])
                         : std::nullopt;
  if (!known && live.brokers < 3)
    return fail(errc::failed_precondition, "Kafka has ", counted(live.brokers, "broker"),
                " up, and does not say whether that is all; create the topic `", client.topic(),
                "` as docs/cluster.md says");
  const std::uint32_t replicas = std::min(std::max(live.brokers, known.value_or(0)), 3U);
  if (live.brokers < replicas)
    return fail(errc::unavailable, "the topic `", client.topic(), "` is to have ", replicas,
                " replicas, and Kafka has only ", counted(live.brokers, "broker"),
                " up; start the others");
  return create(client, {.partitions = partitions, .replicas = replicas}, bounds);
}

status check_settings(const std::string& topic, options found, std::uint32_t replicas,
                      const limits& bounds) {
  std::vector<std::string> faults;
  const auto note = [&](const std::string& name, std::string_view harm, const std::string& mend) {
    faults.push_back(cat("the topic `", topic, "` has ", name, "=", found[name], ", so ", harm,
                         "; set ", name, "=", mend));
  };
  // Redpanda has neither setting. It replicates by Raft, which is as safe as both would make Kafka.
  if (!found.contains("min.insync.replicas") && !found.contains("unclean.leader.election.enable")) {
    found.insert({{"min.insync.replicas", "2"},
                  {"unclean.leader.election.enable", "false"},
                  {"flush.messages", "1"}});
  }
  const auto number = [&](const char* name) {
    return number_in<std::uint64_t>(found[name]).value_or(0);
  };
  for (const required_setting& each : required) {
    if (found[each.name] != each.content) note(each.name, each.or_else, each.content);
  }
  if (replicas > 1 && number("min.insync.replicas") < 2) {
    note("min.insync.replicas", "a record could be acknowledged that only one broker has", "2");
  }
  if (number("max.message.bytes") < largest_record(bounds)) {
    note("max.message.bytes", "a record within the `batch` limit may not fit",
         cat(2 * bounds.batch));
  }
  if (faults.empty() && replicas == 1 && number("flush.messages") != 1) {
    os::log(cat(
        "the topic `", topic,
        "` has one replica, so a power cut can lose acknowledged records; set flush.messages=1"));
  }
  if (faults.empty()) return {};
  return fail(errc::failed_precondition, join(faults, "\n"));
}

result<std::uint32_t> check_topic(const handle& client, const limits& bounds) {
  const topic_metadata found = STET_TRY(with_retries([&]() -> result<topic_metadata> {
    const topic_metadata now = STET_TRY(describe(client));
    if (now.partitions == 0) return client.failure(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART);
    return now;
  }));
  STET_TRY(check_settings(client.topic(), STET_TRY(with_retries([&] {
                            return read_settings(client, RD_KAFKA_RESOURCE_TOPIC, client.topic());
                          })),
                          found.replicas, bounds));
  return found.partitions;
}

void refresh_metadata(const handle& client) { best_effort(describe(client)); }

result<offsets> ask_for_ends(const handle& client, std::uint32_t partitions) {
  bool is_retry = false;
  return with_retries([&] {
    // Before 2.10, librdkafka would go on asking a broker that no longer leads.
    if (std::exchange(is_retry, true)) refresh_metadata(client);
    return list_ends(client, partitions);
  });
}

}  // namespace stet::events::kafka
