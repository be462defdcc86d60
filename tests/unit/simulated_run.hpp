#pragma once

#include <map>
#include <string>

#include "core/run/decide.hpp"
#include "formats/definition.hpp"

namespace stet::testing {

/// The file is called `self.yaml`.
formats::workflow_ptr workflow_of(const std::string& yaml);

/// One run on the real `decide` and `evolve`, with a clock that the test moves.
///
/// `decide` is told nothing that it does not ask for, and after every command the state must equal
/// what `evolve` alone makes of the stored events.
class simulated_run {
 public:
  explicit simulated_run(formats::workflow_ptr flow, std::string id = "r")
      : key_{"team", std::move(id)}, flow_(std::move(flow)) {}

  /// The stream whose ideas its deciders are shown.
  const simulated_run* team_queue = nullptr;

  limits& bounds() { return bounds_; }
  const run::state& state() const { return live_; }
  const workflow::model& flow() const { return *flow_; }

  /// The events since the last call.
  std::vector<v1::Event> take_events() { return std::exchange(fresh_, {}); }

  status send(run::action what, v1::Actor::Kind by, const std::string& request_id = "");
  status send(const run::command& asked);

  /// Moves the clock, ticking the run whenever it has asked to be woken.
  void pass(duration time);
  void skip(duration time) { now_ = later(now_, time); }

  /// A subject's digest, by a name of the test's choosing.
  static std::string digest_for(const std::string& name);

 private:
  status send_once(const run::command& asked);
  void record(const run::decision& made);

  run::key key_;
  formats::workflow_ptr flow_;
  limits bounds_;
  time_us now_ = 1'000'000;
  run::state live_;
  run::state replayed_;
  std::string tip_;
  std::map<std::string, std::string> memos_;
  std::map<std::string, std::string> artifacts_;
  std::vector<v1::Event> fresh_;
};

}  // namespace stet::testing
