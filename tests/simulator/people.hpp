#pragma once

#include "tests/simulator/cluster.hpp"

namespace stet::simulator {

/// They start runs and agents, meddle while the storm lasts, and answer most of the inbox.
class people {
 public:
  explicit people(cluster& on);

  /// Whether they have nothing more in mind.
  bool are_done() const { return plans_ == 0; }

 private:
  void plan(duration delay, const stage::job& move);
  void meddle(const std::string& run);
  void react(const v1::Event& event);
  void read_inbox();
  void answer(const v1::Question& asked);

  cluster& cluster_;
  stage& stage_;
  const v1::Actor actor_ = stream::actor(v1::Actor::KIND_USER, "local");
  std::size_t plans_ = 0;
  std::set<std::string> seen_;
};

}  // namespace stet::simulator
