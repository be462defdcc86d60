#include "events/kafka/kafka_log.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "events/fence.hpp"
#include "events/kafka/producer.hpp"
#include "events/kafka/reader.hpp"
#include "events/kafka/topic.hpp"
#include "os/await.hpp"
#include "os/system.hpp"
#include "os/thread_pool.hpp"

namespace stet::events::kafka {
namespace {

class kafka_log final : public event_log {
 public:
  kafka_log(std::unique_ptr<producer> writer, std::unique_ptr<handle> consumer,
            v1::LogLayout layout)
      : producer_(std::move(writer)), consumer_(std::move(consumer)), layout_(std::move(layout)) {}

  ~kafka_log() override { kafka_log::close(); }

  const v1::LogLayout& layout() const override { return layout_; }

  void begin_epoch(std::uint32_t partition, const std::string& node,
                   reply<std::uint64_t> done) override {
    producer_->send({{partition, epoch_marker(node)}},
                    [done = std::move(done)](const result<offsets>& landed) mutable {
                      done(landed ? result<std::uint64_t>(landed->front()) : landed.failure());
                    });
  }

  void append(std::vector<placed_record> records, reply<void> done) override {
    std::vector<place> places;
    places.reserve(records.size());
    for (const auto& [partition, record] : records)
      places.push_back({partition, record.epoch(), record.sequence()});
    producer_->send(records, [this, places = std::move(places),
                              done = std::move(done)](const result<offsets>& landed) mutable {
      done(check_offsets(places, landed));
    });
  }

  void find_ends(reply<offsets> done) override {
    std::unique_lock lock(mutex_);
    asking_.push_back(std::move(done));
    if (asking_.size() > 1) return;
    lock.unlock();
    ends_thread_.post([this] { answer_with_ends(); });
  }

  result<std::unique_ptr<log_reader>> read_from(const offsets& first) override {
    return read_topic(*consumer_, first);
  }

  void close() override { producer_->close(); }

 private:
  struct place {
    std::uint32_t partition = 0;
    std::uint64_t epoch = 0;
    std::uint64_t sequence = 0;
  };

  /// Once an epoch's record has gone astray, a later one could land in place only by chance, with a
  /// stranger's in the gap. So one failure ends the epoch. The producer never runs two at once.
  status check_offsets(const std::vector<place>& places, const result<offsets>& landed) {
    status verdict = landed ? status() : landed.failure();
    for (std::size_t at = 0; at < places.size() && verdict; ++at) {
      const auto [partition, epoch, sequence] = places[at];
      const auto ended = ended_.find(partition);
      if ((ended != ended_.end() && epoch <= ended->second) ||
          !fence::is_in_place(epoch, sequence, (*landed)[at])) {
        verdict = fenced_off(partition);
      }
    }
    if (verdict) return verdict;
    for (const place& each : places)
      ended_[each.partition] = std::max(ended_[each.partition], each.epoch);
    return verdict;
  }

  /// All who asked before this request goes out share it.
  void answer_with_ends() {
    std::unique_lock lock(mutex_);
    std::vector<reply<offsets>> askers = std::exchange(asking_, {});
    lock.unlock();
    const result<offsets> ends = ask_for_ends(producer_->client(), layout_.partitions());
    for (reply<offsets>& done : askers) done(ends);
  }

  const std::unique_ptr<producer> producer_;
  const std::unique_ptr<handle> consumer_;
  const v1::LogLayout layout_;
  /// By partition, the latest epoch in which an append has failed.
  std::map<std::uint32_t, std::uint64_t> ended_;

  std::mutex mutex_;
  std::vector<reply<offsets>> asking_;
  os::thread_pool ends_thread_{1};
};

result<v1::Record> read_first_record(const handle& consumer) {
  const auto reader = STET_TRY(read_topic(consumer, {0}));
  std::optional<v1::Record> first;
  const auto take = [&](auto /*partition*/, auto /*offset*/, v1::Record& record) {
    if (!first) first = std::move(record);
    return status();
  };
  // A poll that meets a gap gives no record.
  for (const time_us give_up = later(os::uptime(), request_timeout);
       !first && os::uptime() < give_up;)
    STET_TRY(reader->poll(request_timeout / 10, take));
  if (!first) return consumer.failure(RD_KAFKA_RESP_ERR__TIMED_OUT);
  return *first;
}

/// Nodes that start together may each offer a layout, and the one that lands first holds for all.
result<v1::LogLayout> settle_layout(producer& writer, const handle& consumer,
                                    std::uint32_t partitions, const creation_hook& on_creation) {
  const offsets ends = STET_TRY(ask_for_ends(writer.client(), partitions));
  if (std::ranges::all_of(ends, [](std::uint64_t end) { return end == 0; })) {
    placed_record offer;
    offer.record.set_format(newest_format);
    *offer.record.mutable_layout() = new_layout(partitions);
    STET_TRY(on_creation(offer.record.layout()));
    const offsets landed =
        STET_TRY(os::await<offsets>([&](auto done) { writer.send({offer}, std::move(done)); }));
    if (landed.front() == 0) return offer.record.layout();
  }
  // Asking again tells a stranger's topic from one whose layout landed while the ends were read.
  const bool has_first = STET_TRY(ask_for_ends(writer.client(), 1)).front() > 0;
  const v1::Record first = has_first ? STET_TRY(read_first_record(consumer)) : v1::Record();
  if (!first.has_layout()) {
    return fail(errc::failed_precondition, "the topic `", consumer.topic(),
                "` holds something other than a log of Stet's; name another with --topic");
  }
  STET_TRY(check_layout(first.layout()));
  return first.layout();
}

/// A run's partition follows from their number, and its history would not move with it.
status check_partitions(const settings& config, std::uint32_t of_topic, std::uint32_t of_log) {
  if (config.partitions.value_or(of_topic) == of_log && of_topic >= of_log) return {};
  const std::string fact =
      cat("the log in the topic `", config.topic, "` has a partition count of ", of_log);
  if (of_topic < of_log) {
    return fail(errc::failed_precondition, fact, ", but the topic has only ", of_topic,
                "; restore all of them");
  }
  return fail(
      errc::failed_precondition, fact, ", not ", config.partitions.value_or(of_topic),
      ", and that cannot change without parting runs from their history; pass --partitions ",
      of_log, " to go on with the first ", of_log);
}

}  // namespace

result<std::unique_ptr<event_log>> open_log(const settings& config, const limits& bounds,
                                            const creation_hook& on_creation) {
  std::unique_ptr<producer> writer = STET_TRY(producer::open(config, bounds));
  std::unique_ptr<handle> consumer = STET_TRY(open_consumer(config));
  // Going on with another log would throw away the projections, which may be all that is left.
  const status may_create = config.known_log.empty()
                                ? status()
                                : fail(errc::failed_precondition, "the topic `", config.topic,
                                       "` does not hold the log that this node has "
                                       "followed; check --kafka and --topic, restore the topic, or "
                                       "start afresh with a new STET_HOME");
  if (!STET_TRY(has_topic(writer->client()))) {
    STET_TRY(status(may_create));
    STET_TRY(
        create_topic(writer->client(), config.partitions.value_or(default_partitions), bounds));
  }
  const std::uint32_t partitions = STET_TRY(check_topic(writer->client(), bounds));
  v1::LogLayout layout = STET_TRY(settle_layout(
      *writer, *consumer, std::min(partitions, config.partitions.value_or(partitions)),
      [&](const v1::LogLayout& offer) { return may_create ? on_creation(offer) : may_create; }));
  if (layout.id() != config.known_log) STET_TRY(status(may_create));
  STET_TRY(check_partitions(config, partitions, layout.partitions()));
  writer->refresh_all_metadata();
  return std::make_unique<kafka_log>(std::move(writer), std::move(consumer), std::move(layout));
}

}  // namespace stet::events::kafka
