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
  static result<std::unique_ptr<producer>> open(const settings& given, const limits& bounds);
  ~producer() { close(); }

  const handle& client() const { return *lanes_.front().client; }

  /// Call it once the topic is there.
  void meet_all_leaders() const;

  /// Answers with each record's offset, one call at a time and in their order, once Kafka has all
  /// of them.
  void send(const std::vector<placed_record>& records, reply<offsets> done);

  /// Answers what is under way, and refuses what comes later.
  void close();

 private:
  /// What became of one record. Its delivery report points here.
  struct receipt {
    bool reported = false;
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR_NO_ERROR;
    std::int64_t offset = -1;
  };

  struct shipment {
    std::vector<receipt> receipts;
    reply<offsets> done;
  };

  struct lane {
    std::unique_ptr<handle> client;
    owned<rd_kafka_queue_t> reports;
  };

  explicit producer(std::vector<lane> lanes);

  rd_kafka_resp_err_t enqueue(const placed_record& placed, receipt& into);
  void take_reports(const lane& of);
  void answer_finished();
  result<offsets> outcome_of(const shipment& finished) const;

  const std::vector<lane> lanes_;

  /// Held while shipments are answered, which keeps the answers in order.
  std::mutex answering_;

  std::mutex mutex_;
  std::deque<shipment> under_way_;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace stet::events::kafka
