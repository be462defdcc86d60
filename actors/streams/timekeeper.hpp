#pragma once

#include "actors/engine/node.hpp"

namespace stet::actors {

/// Wakes this node's streams whose time has come. The timers stay in the views' index, so a million
/// that are not due cost nothing, and those that are go out a page at a time.
class timekeeper final : public actor {
 public:
  explicit timekeeper(const node& host) : node_(host) {}

  /// Sees to it that the index is read no later than `due`.
  void expect(time_us due);
  /// For an answer that has been sent with a delay.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static)
  void pass_on(reply<void> done) { done({}); }

 private:
  using page = projections::page<projections::timer>;

  void begin_round(time_us set_for);
  void read(const std::string& start);
  void on_read(result<page> found);
  void on_woken(const std::optional<std::string>& next, bool all_answered);
  void end_round();

  const node& node_;
  /// When the next round is due; zero for never.
  time_us next_ = 0;
  bool in_round_ = false;
};

}  // namespace stet::actors
