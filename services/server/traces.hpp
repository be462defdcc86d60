#pragma once

#include <deque>
#include <mutex>

#include "core/run/state.hpp"
#include "os/http_client.hpp"
#include "services/server/clerk.hpp"

namespace stet::server {

/// Sends each run that ends on this node to an OpenTelemetry collector, as OTLP in JSON over HTTP.
/// A tree of runs is one trace, with a span for each run, each visit to a state and each attempt.
/// The log is the record: what the collector does not take is dropped.
class traces {
 public:
  /// `headers` is `NAME=VALUE`s with commas between.
  traces(const std::string& collector, std::string_view headers);

  /// From any thread, and it does not block.
  void note_end(const run::key& run);
  void send_some(const clerk& office);

 private:
  os::http_call call_;
  std::mutex mutex_;
  std::deque<run::key> ended_;
  std::uint64_t dropped_ = 0;
  time_us next_warning_ = 0;
  os::http_client http_;
};

}  // namespace stet::server
