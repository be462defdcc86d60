#pragma once

#include <deque>
#include <thread>

#include "events/event_log.hpp"
#include "events/kafka/handle.hpp"

namespace stet::events::kafka {

/// Sends records, and says where they landed. Safe to use from many threads.
///
/// librdkafka makes a request for each partition, and a broker takes one connection's requests in
/// turn, each until it is synced or replicated. So the partitions are spread over several clients.
class producer {
 public:
  static result<std::unique_ptr<producer>> open(const settings& config, const limits& bounds);
  ~producer() { close(); }

  const handle& client() const { return *shards_.front().client; }

  /// Has every client learn who leads the partitions. Call it once the topic exists.
  void refresh_all_metadata() const;

  /// Answers with each record's offset, one call at a time and in their order, once Kafka has all
  /// of them.
  void send(const std::vector<placed_record>& records, reply<offsets> done);

  /// Answers what is under way, and refuses what comes later.
  void close();

 private:
  /// What became of one record. Its delivery report points here.
  struct delivery_report {
    bool reported = false;
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    std::int64_t offset = -1;
  };

  struct pending_send {
    std::vector<delivery_report> reports;
    reply<offsets> done;
  };

  struct shard {
    std::unique_ptr<handle> client;
    owned<rd_kafka_queue_t> queue;
  };

  explicit producer(std::vector<shard> shards);

  rd_kafka_resp_err_t enqueue(const placed_record& placed, delivery_report& report);
  void take_reports(const shard& source);
  void answer_finished();
  result<offsets> outcome_of(const pending_send& finished) const;

  const std::vector<shard> shards_;

  /// Held while sends are answered, which keeps the answers in order.
  std::mutex answering_;

  std::mutex mutex_;
  std::deque<pending_send> under_way_;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace stet::events::kafka
