#pragma once

#include "actors/cluster/peers.hpp"
#include "actors/engine/engine.hpp"
#include "tests/simulator/broker.hpp"
#include "tests/simulator/storage.hpp"

namespace stet::simulator {

class cluster;

/// One node: a disk, a clock that is a little off, and a real engine for each assignment.
class machine final : private actors::peers {
 public:
  machine(cluster& of, std::string name);
  ~machine() override { stop(); }

  const std::string& name() const { return name_; }
  bool is_up() const { return views_ != nullptr; }
  bool is_frozen() const { return engine_ && line_->is_frozen(); }
  bool is_awake() const { return engine_ && !is_frozen(); }
  /// It may be wrong in this.
  bool believes_it_owns(std::uint32_t partition) const;
  projections::views& views() const { return *views_; }

  void boot();
  void take(std::vector<std::uint32_t> partitions);
  void stop();
  /// It loses what it had not written, and some or all of what it had.
  void crash();
  void freeze_for(duration time);

  using visit = std::function<void(actors::engine&)>;
  /// Sends something to the engine that is there now.
  void call(const visit& arrive);
  void keep_house();
  void hear_of_records();

  /// Its actors that have mail, and the jobs of its pool.
  std::size_t runnable() const;
  void step(std::size_t which);
  time_us next_due() const;
  void keep_time();

 private:
  void deliver(actors::route way, const v1::DeliverRequest& request,
               reply<v1::DeliverResponse> done) override;
  void break_down(const error& why);

  cluster& cluster_;
  stage& stage_;
  const std::string name_;
  const time_us skew_;
  disk disk_;
  std::unique_ptr<projections::views> views_;

  std::shared_ptr<lifeline> line_;
  std::unique_ptr<log_link> log_;
  std::unique_ptr<actors::engine> engine_;
  /// How far the clock of its actors has been moved.
  time_us timed_ = 0;
  bool is_about_to_read_ = false;
};

}  // namespace stet::simulator
