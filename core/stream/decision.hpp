#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "base/limits.hpp"
#include "core/stream/commands.hpp"
#include "core/stream/state.hpp"
#include "core/value/payload.hpp"

namespace stet::stream {

/// What the caller of `decide` has looked up so far.
struct lookups {
  /// The stream's own facts. An empty value says that there is none with that key.
  std::unordered_map<std::string, std::optional<std::string>> facts;
  /// Every fact of the stream is here, as for one that began in this actor.
  bool has_all_facts = false;
  std::unordered_map<std::string, std::string> artifacts;
  /// The artifacts of withheld texts. One that is gone is empty.
  std::unordered_map<std::string, std::string> texts;
  /// What earlier decisions have worked out. It spares work, and changes no result.
  std::unordered_map<std::string, value> values;
  /// The best of the team's open ideas.
  std::optional<std::vector<v1::Idea>> team_ideas;
  std::optional<v1::Spend> spent_this_month;
};

/// What `decide` must have looked up before it can go on.
struct missing_lookups {
  std::set<std::string> facts;
  std::set<std::string> artifacts;
  std::set<std::string> texts;
  bool team_ideas = false;
  bool spent_this_month = false;

  bool any() const {
    return !facts.empty() || !artifacts.empty() || !texts.empty() || team_ideas || spent_this_month;
  }
};

/// How an audit has a recorded commit decided again.
struct replay {
  const v1::Cause& cause;
  /// Sees each event before it is applied, with the artifacts made so far. It puts in the recorded
  /// wording, so that later events of the commit quote that.
  std::function<void(v1::Event&, const packer&)> review;
};

/// Everything that `decide` takes from outside.
struct context {
  const stream::key& key;
  const stream::envelope& envelope;
  const lookups& known;
  const limits& bounds;
  time_us now = 0;
  /// Random hex digits, for nonces, a run's salt and draws.
  std::string entropy;
  /// The team's policy as it stands. Null where a run is tried with no team, and goes by the terms
  /// that it is given.
  const v1::PolicyApplied* policy = nullptr;
  const stream::replay* replay = nullptr;
};

/// What a command comes to. Its caller shows nothing of this until these events, and all earlier
/// ones, are durable.
struct outcome {
  /// If anything is missing, the rest is empty: look it up, and decide again.
  missing_lookups missing;
  /// Why the command was not carried out. An ignored signal has an event all the same.
  status verdict;
  /// The event that records the command, now or when the request was first made.
  std::uint64_t sequence = 0;

  /// One atomic batch, and what `evolve` has indexed for it.
  std::vector<v1::Event> events;
  index_entries entries;
  /// The size of the events, encoded.
  std::size_t bytes = 0;
  /// Contents that the events name by digest, to be stored before them.
  std::vector<std::string> artifacts;
  /// For `lookups::values`.
  std::unordered_map<std::string, value> values;
};

template <class State>
struct decision : outcome {
  /// The state with the events applied.
  State after;
};

}  // namespace stet::stream
