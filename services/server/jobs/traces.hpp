#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/run/state.hpp"
#include "core/value/value.hpp"
#include "os/http_client.hpp"
#include "services/server/jobs/loopback_client.hpp"

namespace stet::server {

/// Sends each run that ends on this node to an OpenTelemetry collector, as OTLP in JSON over HTTP.
/// A tree of runs is one trace, with a span for each run, each visit to a state and each attempt.
/// The log is the record: what the collector refuses, or is too long away for, is dropped.
class traces {
 public:
  /// `headers` is `NAME=VALUE`s with commas between.
  traces(const std::string& collector, std::string_view headers);

  /// Queues a run that has ended. For any thread, and it does not block.
  void note_end(const stream::key& run);
  void send_some(const loopback_client& loopback);
  /// Sends what it can of the queue within two seconds, before the server stops.
  void send_the_rest(const loopback_client& loopback);

 private:
  std::optional<stream::key> take_next();
  /// Returns false if there is no more to do for now.
  bool send_batch(const loopback_client& loopback);
  status post(const value::list& spans);

  os::http_call call_;
  std::atomic<time_us> give_up_at_ = std::numeric_limits<time_us>::max();

  std::mutex mutex_;
  std::deque<stream::key> ended_;
  std::uint64_t dropped_ = 0;

  std::mutex sending_;
  bool is_closing_ = false;
  std::string fault_;
  duration pause_{};
  time_us next_try_ = 0;
  time_us next_warning_ = 0;
  os::http_client http_;
};

}  // namespace stet::server
