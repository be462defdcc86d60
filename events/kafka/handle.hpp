#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <mutex>
#include <string>

#include "base/units.hpp"
#include "events/kafka/settings.hpp"

namespace stet::events::kafka {

/// How long Kafka may take over anything before it is taken to be away.
inline constexpr std::chrono::milliseconds request_timeout = std::chrono::seconds(5);
inline constexpr int request_timeout_ms = request_timeout.count();

/// Every message of Stet's has this header, so one that a stranger sends does no harm.
inline constexpr const char* own_header = "stet";

struct destroy {
  void operator()(rd_kafka_event_t* event) const { rd_kafka_event_destroy(event); }
  void operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(const rd_kafka_metadata_t* metadata) const {
    rd_kafka_metadata_destroy(metadata);
  }
  void operator()(rd_kafka_AdminOptions_t* admin) const { rd_kafka_AdminOptions_destroy(admin); }
  void operator()(rd_kafka_NewTopic_t* topic) const { rd_kafka_NewTopic_destroy(topic); }
  void operator()(rd_kafka_ConfigResource_t* resource) const {
    rd_kafka_ConfigResource_destroy(resource);
  }
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd_kafka_topic_partition_list_destroy(list);
  }
};

template <class Thing>
using owned = std::unique_ptr<Thing, destroy>;

/// One librdkafka client, with its connections. Deliveries and rebalances come to it as events.
class handle {
 public:
  /// Opens a client, which connects in the background. The user's settings override `defaults`.
  static result<std::unique_ptr<handle>> open(rd_kafka_type_t type, const settings& config,
                                              options defaults);
  ~handle();

  rd_kafka_t* get() const { return client_; }
  const std::string& topic() const { return topic_; }

  /// The error for a failed call, with what last went wrong on a connection, which often says more.
  error failure(rd_kafka_resp_err_t code) const;

 private:
  explicit handle(const settings& config) : brokers_(config.brokers), topic_(config.topic) {}

  static void on_log(const rd_kafka_t* client, int level, const char* facility, const char* text);
  static void on_token_wanted(rd_kafka_t* client, const char* config, void* own);
  void note_error(std::string_view text);

  const std::string brokers_;
  const std::string topic_;
  rd_kafka_t* client_ = nullptr;

  mutable std::mutex mutex_;
  std::string last_error_;
  time_us last_error_at_ = 0;
};

/// Whether librdkafka takes this setting.
status check_option(const std::string& name, const std::string& content);

}  // namespace stet::events::kafka
