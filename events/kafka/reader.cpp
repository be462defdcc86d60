#include "events/kafka/reader.hpp"

#include "base/text.hpp"
#include "events/kafka/topic.hpp"

namespace stet::events::kafka {
namespace {

constexpr int records_per_poll = 256;

bool is_own(const rd_kafka_message_t& message) {
  rd_kafka_headers_t* headers = nullptr;
  const void* content = nullptr;
  std::size_t size = 0;
  return rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR &&
         rd_kafka_header_get_last(headers, own_header, &content, &size) ==
             RD_KAFKA_RESP_ERR_NO_ERROR;
}

class topic_reader final : public log_reader {
 public:
  explicit topic_reader(const handle& consumer)
      : consumer_(consumer),
        topic_(rd_kafka_topic_new(consumer.get(), consumer.topic().c_str(), nullptr)),
        queue_(rd_kafka_queue_new(consumer.get())) {}

  ~topic_reader() override {
    for (std::uint32_t partition = 0; partition < next_.size(); ++partition)
      topic_reader::drop(partition);
  }

  status start(const offsets& first) {
    refresh_metadata(consumer_);
    for (const std::uint64_t offset : first) {
      if (rd_kafka_consume_start_queue(topic_.get(), static_cast<std::int32_t>(next_.size()),
                                       static_cast<std::int64_t>(offset), queue_.get()) != 0) {
        return consumer_.failure(rd_kafka_last_error());
      }
      next_.emplace_back(offset);
    }
    return {};
  }

  status poll(duration timeout, const record_handler& handle_record) override {
    rd_kafka_poll(consumer_.get(), 0);
    const auto wait_ms = static_cast<int>(timeout / std::chrono::milliseconds(1));
    for (int taken = 0; taken < records_per_poll; ++taken) {
      const owned<rd_kafka_message_t> message(
          rd_kafka_consume_queue(queue_.get(), taken == 0 ? wait_ms : 0));
      if (!message) break;
      STET_TRY(deliver(*message, handle_record));
    }
    return {};
  }

  void drop(std::uint32_t partition) override {
    if (std::exchange(next_[partition], std::nullopt))
      rd_kafka_consume_stop(topic_.get(), static_cast<std::int32_t>(partition));
  }

 private:
  struct gap {
    std::uint64_t end = 0;
    /// How many messages from the start have been seen to be there.
    std::uint64_t examined = 0;
  };

  status restart(std::uint32_t partition, std::uint64_t offset) {
    const auto number = static_cast<std::int32_t>(partition);
    if (rd_kafka_consume_stop(topic_.get(), number) != 0 ||
        rd_kafka_consume_start_queue(topic_.get(), number, static_cast<std::int64_t>(offset),
                                     queue_.get()) != 0)
      return consumer_.failure(rd_kafka_last_error());
    return {};
  }

  status pass_over(std::uint32_t partition, std::uint64_t& next,
                   const record_handler& handle_record) {
    record_.Clear();  // It is of no epoch, so it does not count.
    return handle_record(partition, next++, record_);
  }

  /// Kafka hands over no transaction's marker, so one leaves a gap, as compaction does. But Stet's
  /// records have no key, and compaction would take all of them from the partition's start on. So a
  /// gap has lost nothing if the partition is whole up to the first of them.
  status examine_gap(const rd_kafka_message_t& message, std::uint64_t& next,
                     const record_handler& handle_record) {
    const auto partition = static_cast<std::uint32_t>(message.partition);
    gap& found = gaps_.at(partition);
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR || found.examined >= next ||
        std::cmp_not_equal(message.offset, found.examined))
      return fail(errc::data_loss, "the topic `", consumer_.topic(), "` has a gap at record ", next,
                  " of partition ", partition, ", from compaction; restore it from a backup");
    ++found.examined;
    if (!is_own(message)) return {};
    const std::uint64_t end = gaps_.extract(partition).mapped().end;
    while (next < end) STET_TRY(pass_over(partition, next, handle_record));
    return restart(partition, next);
  }

  status deliver(const rd_kafka_message_t& message, const record_handler& handle_record) {
    const auto partition = static_cast<std::uint32_t>(message.partition);
    if (partition >= next_.size()) return consumer_.failure(message.err);
    std::optional<std::uint64_t>& next = next_[partition];
    if (!next) return {};
    if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      return fail(errc::data_loss, "the topic `", consumer_.topic(), "` lacks record ",
                  gaps_.contains(partition) ? 0 : *next, " of partition ", partition,
                  ", which Kafka has deleted; restore it from a backup");
    }
    const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
    if (!is_end && message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return consumer_.failure(message.err);
    if (gaps_.contains(partition)) return examine_gap(message, *next, handle_record);
    if (std::cmp_greater(message.offset, *next)) {
      gaps_[partition].end = message.offset;
      return restart(partition, 0);
    }
    if (is_end) return {};
    if (std::cmp_less(message.offset, *next))
      return fail(errc::data_loss, "the topic `", consumer_.topic(), "` has gone back to record ",
                  message.offset, " of partition ", partition, "; restore it from a backup");
    if (!is_own(message)) return pass_over(partition, *next, handle_record);
    STET_TRY(parse_record(record_, {static_cast<const char*>(message.payload), message.len},
                          partition, *next));
    return handle_record(partition, (*next)++, record_);
  }

  const handle& consumer_;
  const owned<rd_kafka_topic_t> topic_;
  const owned<rd_kafka_queue_t> queue_;
  /// None for a partition that has been dropped.
  std::vector<std::optional<std::uint64_t>> next_;
  /// For each partition that is being read from its start, for the sake of a gap.
  std::map<std::uint32_t, gap> gaps_;
  v1::Record record_;
};

}  // namespace

result<std::unique_ptr<handle>> open_consumer(const settings& config) {
  settings ungrouped = config;
  ungrouped.passed.erase("group.id");
  return handle::open(RD_KAFKA_CONSUMER, ungrouped,
                      // By default a missing record would be passed over in silence.
                      {{"auto.offset.reset", "error"},
                       {"check.crcs", "true"},
                       // Nothing else tells of a transaction's marker at the end.
                       {"enable.partition.eof", "true"},
                       {"topic.auto.commit.enable", "false"},
                       {"enable.auto.offset.store", "false"},
                       // A new reader waits for its predecessor's last fetch to end.
                       {"fetch.wait.max.ms", "100"},
                       {"fetch.error.backoff.ms", "50"}});
}

result<std::unique_ptr<log_reader>> read_topic(const handle& consumer, const offsets& first) {
  auto made = std::make_unique<topic_reader>(consumer);
  STET_TRY(made->start(first));
  return made;
}

}  // namespace stet::events::kafka
