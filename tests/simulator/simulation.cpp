#include "tests/simulator/simulation.hpp"

#include "base/digest.hpp"
#include "tests/simulator/landers.hpp"
#include "tests/simulator/people.hpp"
#include "tests/simulator/reckoning.hpp"
#include "tests/simulator/worker.hpp"

namespace stet::simulator {
namespace {

constexpr duration longest_storm = 6s;
constexpr duration longest_calm = 1min;
/// Longer than a message can be late, so that none is still on its way.
constexpr duration aftermath = 3s;
constexpr std::uint64_t most_steps = 1'000'000;

class simulation {
 public:
  simulation(std::uint64_t seed, census& seen, bool traces) : stage_(seed, seen, traces) {
    for (std::uint64_t left = 1 + stage_.chance.below(2); left > 0; --left)
      workers_.emplace_back(cluster_, cat("worker", left));
    for (std::uint64_t left = stage_.chance.one_in(4) ? 5 : 0; left > 0; --left)
      workers_.emplace_back(cluster_, cat("bound", left), "run1");
  }

  story play() {
    pass(stage_.chance.up_to(longest_storm));
    stage_.is_stormy = false;
    stage_.trace("the storm is over");
    pass(aftermath);
    come_to_rest();
    if (stage_.first_breach().empty()) {
      check_replay(cluster_);
      check_obligations(cluster_, states_);
      check_ideas(cluster_, states_);
      landers_.check();
      check_audits(cluster_);
    }
    hasher all;
    for (const witness::history& each : std::views::values(witness_.streams()))
      all.add(each.events.empty() ? "" : each.events.back().hash());
    return {stage_.first_breach(), all.digest()};
  }

 private:
  void pass(duration time) {
    for (const time_us end = later(stage_.now(), time);
         stage_.now() < end && stage_.first_breach().empty(); cluster_.step()) {
      if (++steps_ == most_steps) stage_.breach(promise::moving, "the cluster spins");
    }
  }

  void come_to_rest() {
    const time_us end = later(stage_.now(), longest_calm);
    while (stage_.first_breach().empty()) {
      const events::offsets before = cluster_.log().ends();
      pass(400ms);
      const auto why = cluster_.log().ends() != before ? "the log still grows" : unrest();
      if (!why) return;
      if (stage_.now() > end) stage_.breach(promise::moving, *why);
    }
  }

  std::optional<std::string> unrest() {
    if (!people_.are_done() || cluster_.changes_under_way() > 0) return "a call is unanswered";
    if (!landers_.are_done()) return "a change is still queued";
    for (const machine& each : cluster_.machines()) {
      if (!each.is_awake() || each.views().next_offsets() != cluster_.log().ends())
        return each.name() + " is behind";
    }
    for (const auto& [id, stream] : witness_.streams()) {
      if (!stream.events.empty())
        states_[id] = cluster_.machines().front().views().load({team, id})->state;
    }
    return unrest_in(states_, stage_.now());
  }

  stage stage_;
  witness witness_{stage_};
  cluster cluster_{stage_, witness_};
  people people_{cluster_};
  landers landers_{cluster_};
  std::list<worker> workers_;
  states states_;
  std::uint64_t steps_ = 0;
};

}  // namespace

story simulate(std::uint64_t seed, census& seen, bool traces) {
  return simulation(seed, seen, traces).play();
}

}  // namespace stet::simulator
