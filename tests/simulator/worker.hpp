#pragma once

#include "tests/simulator/cluster.hpp"

namespace stet::simulator {

/// Claims tasks, sends heartbeats and delivers results. In a storm it may die, or stall and go on
/// as if nothing had happened.
class worker {
 public:
  /// One that is bound to a `run` claims with no wait, and only while the storm lasts.
  worker(cluster& on, std::string name, std::string run = "");

 private:
  void look_for_work();
  void begin(const v1::Assignment& task);
  void deliver(const v1::Result& made);
  void beat();
  void die();
  v1::Worker identity() const;

  /// Calls `next` unless the worker has died meanwhile.
  template <class Next>
  auto if_alive(Next next);

  cluster& cluster_;
  stage& stage_;
  const std::string name_;
  const std::string run_;
  std::uint64_t life_ = 0;
  bool is_claiming_ = false;
  time_us stalled_until_ = 0;
  std::map<std::string, v1::AttemptId> held_;
};

}  // namespace stet::simulator
