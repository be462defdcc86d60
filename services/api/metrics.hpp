#pragma once

#include <map>
#include <mutex>

#include "actors/engine/engine.hpp"

namespace stet::api {

/// What a node counts since it started, for Prometheus. Safe to use from many threads.
class metrics {
 public:
  /// `method` lasts as long as the program. A long poll is not timed.
  void note_call(std::string_view method, int http_status, std::optional<duration> took);
  void note_commit(const projections::update& made);

  /// All metrics, in Prometheus's text format. Given a node, it adds the queues', and blocks.
  std::string describe(const actors::node* serving) const;

 private:
  static constexpr std::array<double, 10> bounds_s = {0.001, 0.0025, 0.005, 0.01, 0.025,
                                                      0.05,  0.1,    0.5,   2.5,  10};

  struct timing {
    /// The last is for all that took longer.
    std::array<std::uint64_t, bounds_s.size() + 1> counts{};
    double sum_s = 0;
  };
  struct tally {
    std::uint64_t events = 0;
    std::uint64_t started = 0;
    std::array<std::uint64_t, v1::Outcome_ARRAYSIZE> ended{};
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, int>, std::uint64_t> calls_;
  std::map<std::string_view, timing> timings_;
  std::map<std::string, tally> teams_;
};

}  // namespace stet::api
