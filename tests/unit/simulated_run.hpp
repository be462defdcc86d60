#pragma once

#include <map>
#include <string>

#include "core/aggregates.hpp"
#include "core/run/decide.hpp"
#include "formats/definition.hpp"

namespace stet::testing {

/// The file is called `self.yaml`.
formats::workflow_ptr workflow_of(const std::string& yaml);

/// One stream on the real `decide` and `evolve`, with a clock that the test moves.
///
/// `decide` is told nothing that it does not ask for, and after every command the state must equal
/// what `evolve` alone makes of the stored events.
class simulated_run {
 public:
  explicit simulated_run(formats::workflow_ptr flow, const std::string& id = "r")
      : key_{"team", id}, flow_(std::move(flow)) {}

  /// The stream whose ideas its deciders are shown.
  const simulated_run* team_queue = nullptr;

  limits& bounds() { return bounds_; }
  const run::state& state() const { return live_.run(); }
  const aggregates::any_state& any() const { return live_; }
  const workflow::model& flow() const { return *flow_; }

  /// The events since the last call.
  std::vector<v1::Event> take_events() { return std::exchange(fresh_, {}); }

  template <class Command>
  status send(Command what, v1::Actor::Kind by, const std::string& request_id = "") {
    return send({action(std::move(what)), stream::actor(by, "someone"), request_id});
  }
  template <class Command>
  aggregates::any_action action(Command what) const {
    if constexpr (std::is_same_v<Command, run::action>)
      return what;
    else
      return aggregates::action_for(key_.kind, std::move(what));
  }
  status send(const aggregates::command& asked);

  /// Moves the clock, ticking the run whenever it has asked to be woken.
  void pass(duration time);
  void skip(duration time) { now_ = later(now_, time); }

  /// A subject's digest, by a name of the test's choosing.
  static std::string digest_for(const std::string& name);

 private:
  status send_once(const aggregates::command& asked);
  void record(const aggregates::decision& made);

  stream::key key_;
  formats::workflow_ptr flow_;
  limits bounds_;
  time_us now_ = 1'000'000;
  aggregates::any_state live_ = aggregates::any_state::empty(key_.kind);
  aggregates::any_state replayed_ = live_;
  std::string tip_;
  std::map<std::string, std::string> memos_;
  std::map<std::string, std::string> artifacts_;
  std::vector<v1::Event> fresh_;
};

}  // namespace stet::testing
