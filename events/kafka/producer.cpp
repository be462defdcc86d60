#include "events/kafka/producer.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "events/kafka/topic.hpp"

namespace stet::events::kafka {

namespace {

constexpr std::size_t shard_count = 8;

result<std::unique_ptr<handle>> open_client(const settings& config, const limits& bounds) {
  return handle::open(RD_KAFKA_PRODUCER, config,
                      {{"enable.idempotence", "true"},
                       // The journal has gathered a batch already.
                       {"linger.ms", "0"},
                       {"message.timeout.ms", cat(request_timeout_ms)},
                       {"message.max.bytes", "1000000000"},
                       // The topic's limit is on records that travel together.
                       {"batch.size", cat(bounds.batch)},
                       {"retry.backoff.ms", "20"}});
}

}  // namespace

result<std::unique_ptr<producer>> producer::open(const settings& config, const limits& bounds) {
  std::vector<shard> shards(shard_count);
  for (shard& each : shards) {
    each.client = STET_TRY(open_client(config, bounds));
    each.queue.reset(rd_kafka_queue_get_main(each.client->get()));
  }
  return std::unique_ptr<producer>(new producer(std::move(shards)));
}

producer::producer(std::vector<shard> shards) : shards_(std::move(shards)) {
  const auto is_finished = [this] {
    const std::lock_guard lock(mutex_);
    return closing_ && under_way_.empty();
  };
  for (const shard& each : shards_) {
    threads_.emplace_back([this, &each, is_finished] {
      while (!is_finished()) {
        take_reports(each);
        answer_finished();
      }
    });
  }
}

void producer::refresh_all_metadata() const {
  for (const shard& each : shards_) refresh_metadata(*each.client);
}

void producer::close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  for (const shard& each : shards_) rd_kafka_queue_yield(each.queue.get());
  threads_.clear();
}

void producer::send(const std::vector<placed_record>& records, reply<offsets> done) {
  std::unique_lock lock(mutex_);
  if (closing_) {
    lock.unlock();
    done(fail(errc::unavailable, "the log is closed"));
    return;
  }
  pending_send& made =
      under_way_.emplace_back(std::vector<delivery_report>(records.size()), std::move(done));
  rd_kafka_resp_err_t refused = RD_KAFKA_RESP_ERR_NO_ERROR;
  for (std::size_t at = 0; at < records.size(); ++at) {
    if (refused == RD_KAFKA_RESP_ERR_NO_ERROR) refused = enqueue(records[at], made.reports[at]);
    if (refused != RD_KAFKA_RESP_ERR_NO_ERROR) made.reports[at] = {true, refused};
  }
}

rd_kafka_resp_err_t producer::enqueue(const placed_record& placed, delivery_report& report) {
  std::string bytes = placed.record.SerializeAsString();
  return rd_kafka_producev(
      shards_[placed.partition % shards_.size()].client->get(),
      RD_KAFKA_V_TOPIC(client().topic().c_str()),
      RD_KAFKA_V_PARTITION(static_cast<std::int32_t>(placed.partition)),
      RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY), RD_KAFKA_V_VALUE(bytes.data(), bytes.size()),
      RD_KAFKA_V_HEADER(own_header, "record", -1), RD_KAFKA_V_OPAQUE(&report), RD_KAFKA_V_END);
}

void producer::take_reports(const shard& source) {
  const owned<rd_kafka_event_t> event(rd_kafka_queue_poll(source.queue.get(), 200));
  if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) return;
  const std::lock_guard lock(mutex_);
  while (const rd_kafka_message_t* sent = rd_kafka_event_message_next(event.get())) {
    *static_cast<delivery_report*>(sent->_private) = {true, sent->err, sent->offset};
  }
}

void producer::answer_finished() {
  const std::lock_guard only_one(answering_);
  std::unique_lock lock(mutex_);
  while (!under_way_.empty() &&
         std::ranges::all_of(under_way_.front().reports, &delivery_report::reported)) {
    pending_send finished = std::move(under_way_.front());
    under_way_.pop_front();
    lock.unlock();
    finished.done(outcome_of(finished));
    lock.lock();
  }
}

result<offsets> producer::outcome_of(const pending_send& finished) const {
  offsets landed;
  for (const delivery_report& each : finished.reports) {
    if (each.code != RD_KAFKA_RESP_ERR_NO_ERROR) return client().failure(each.code);
    // A broker that knows a retry for a duplicate may no longer know where the first one went.
    if (each.offset < 0) return client().failure(RD_KAFKA_RESP_ERR_DUPLICATE_SEQUENCE_NUMBER);
    landed.push_back(each.offset);
  }
  return landed;
}

}  // namespace stet::events::kafka
