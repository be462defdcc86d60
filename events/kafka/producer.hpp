#pragma once

#include <deque>
#include <thread>

#include "events/event_log.hpp"
#include "events/kafka/handle.hpp"

namespace stet::events::kafka {

/// Sends records, and says where they landed. Safe to use from many threads.
class producer {
 public:
  static result<std::unique_ptr<producer>> open(const settings& given, const limits& bounds);
  ~producer() { close(); }

  const handle& client() const { return *client_; }

  /// Answers with each record's offset, in the order of the calls, once Kafka has all of them.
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

  explicit producer(std::unique_ptr<handle> client);

  rd_kafka_resp_err_t enqueue(const placed_record& placed, receipt& into);
  void take_reports();
  void answer_finished();
  result<offsets> outcome_of(const shipment& finished) const;

  const std::unique_ptr<handle> client_;
  const owned<rd_kafka_queue_t> reports_;

  std::mutex mutex_;
  std::deque<shipment> under_way_;
  bool closing_ = false;
  std::jthread thread_;
};

}  // namespace stet::events::kafka
