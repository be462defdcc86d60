#include <span>

#include "base/text.hpp"
#include "events/kafka/handle.hpp"
#include "events/kafka/kafka_log.hpp"

namespace stet::events::kafka {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

/// A member that cannot say that it is leaving is dropped anyway, when its session ends.
constexpr auto leave_timeout = 1s;

/// Kafka's consumer group, used for its assignments alone: this client fetches nothing. Every
/// member gives up all that it has before any gets more, so a hand-over has no overlap.
class group_member final : public membership {
 public:
  group_member(std::unique_ptr<handle> client, std::uint32_t partitions)
      : client_(std::move(client)), partitions_(partitions) {
    rd_kafka_poll_set_consumer(client_->get());
    events_.reset(rd_kafka_queue_get_consumer(client_->get()));
  }

  ~group_member() override {
    if (rd_kafka_error_t* refused = rd_kafka_consumer_close_queue(client_->get(), events_.get())) {
      rd_kafka_error_destroy(refused);
      return;
    }
    const auto give_up = clock::now() + leave_timeout;
    while (rd_kafka_consumer_closed(client_->get()) == 0 && clock::now() < give_up) {
      const owned<rd_kafka_event_t> event(rd_kafka_queue_poll(events_.get(), 5));
      if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) acknowledge(*event);
    }
  }

  status subscribe() {
    const owned<rd_kafka_topic_partition_list_t> topics(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(topics.get(), client_->topic().c_str(),
                                      RD_KAFKA_PARTITION_UA);
    const auto code = rd_kafka_subscribe(client_->get(), topics.get());
    return code == RD_KAFKA_RESP_ERR_NO_ERROR ? status() : client_->failure(code);
  }

  status poll(listener& observer) override {
    while (const owned<rd_kafka_event_t> event{rd_kafka_queue_poll(events_.get(), 0)}) {
      if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE) {
        if (is_assignment(*event)) {
          observer.on_assigned(partitions_in(*event));
        } else {
          observer.on_revoked();
        }
        acknowledge(*event);
      } else if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR) {
        STET_TRY(check_error(*event));
      }
    }
    return {};
  }

 private:
  static bool is_assignment(rd_kafka_event_t& event) {
    return rd_kafka_event_error(&event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  }

  std::vector<std::uint32_t> partitions_in(rd_kafka_event_t& event) const {
    const rd_kafka_topic_partition_list_t* list = rd_kafka_event_topic_partition_list(&event);
    std::vector<std::uint32_t> numbers;
    for (const rd_kafka_topic_partition_t& each : std::span(list->elems, list->cnt)) {
      if (std::cmp_less(each.partition, partitions_)) numbers.push_back(each.partition);
    }
    return numbers;
  }

  void acknowledge(rd_kafka_event_t& event) const {
    const owned<rd_kafka_topic_partition_list_t> nothing(rd_kafka_topic_partition_list_new(0));
    rd_kafka_assign(client_->get(), is_assignment(event) ? nothing.get() : nullptr);
  }

  /// librdkafka gets over its own troubles, such as a lost connection. A broker's refusal stays.
  status check_error(rd_kafka_event_t& event) const {
    const rd_kafka_resp_err_t code = rd_kafka_event_error(&event);
    if (code < 0 && rd_kafka_event_error_is_fatal(&event) == 0) return {};
    if (code != RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT) return client_->failure(code);
    return fail(errc::failed_precondition,
                "Kafka refuses the setting session.timeout.ms; pass one within "
                "the brokers' group.min.session.timeout.ms and group.max.session.timeout.ms");
  }

  const std::unique_ptr<handle> client_;
  const std::uint32_t partitions_;
  owned<rd_kafka_queue_t> events_;
};

}  // namespace

result<std::unique_ptr<membership>> join_group(const settings& config, const v1::LogLayout& log) {
  auto client = STET_TRY(handle::open(RD_KAFKA_CONSUMER, config,
                                      {{"group.id", "stet." + config.topic},
                                       {"enable.auto.commit", "false"},
                                       {"partition.assignment.strategy", "roundrobin"},
                                       // The least that brokers allow by default.
                                       {"session.timeout.ms", "6000"},
                                       // A heartbeat's answer is how a member hears of a rebalance.
                                       {"heartbeat.interval.ms", "200"},
                                       {"coordinator.query.interval.ms", "1000"}}));
  auto made = std::make_unique<group_member>(std::move(client), log.partitions());
  STET_TRY(made->subscribe());
  return made;
}

}  // namespace stet::events::kafka
