#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/limits.hpp"
#include "core/run/commands.hpp"
#include "core/run/state.hpp"
#include "core/workflow/model.hpp"

namespace stet::run {

/// What the caller has looked up so far.
struct knowledge {
  /// An empty value says that there is no such memo.
  std::unordered_map<std::string, std::optional<std::string>> memos;
  /// Every memo of the run is here, as for one that began in this editor.
  bool has_all_memos = false;
  std::unordered_map<std::string, std::string> artifacts;
  /// The artifacts of withheld texts. One that is gone is empty.
  std::unordered_map<std::string, std::string> texts;
  /// What earlier decisions have worked out. It spares work, and changes no result.
  std::unordered_map<std::string, value> values;
  /// The team's best open ones.
  std::optional<std::vector<v1::Idea>> team_ideas;
  std::optional<v1::Spend> spent_this_month;
};

/// Everything that `decide` takes from outside.
struct context {
  const run::key& key;
  const workflow::model& flow;
  const knowledge& known;
  const limits& bounds;
  time_us now = 0;
  /// Random hex digits, for nonces and the run's salt.
  std::string entropy;
  /// The team's, as it stands. Null where a run is tried with no team, and goes by the terms it is
  /// given.
  const v1::Policy* policy = nullptr;
};

/// What `decide` must know before it can go on.
struct wants {
  std::set<std::string> memos;
  std::set<std::string> artifacts;
  std::set<std::string> texts;
  bool team_ideas = false;
  bool spent_this_month = false;

  bool any() const {
    return !memos.empty() || !artifacts.empty() || !texts.empty() || team_ideas || spent_this_month;
  }
};

struct decision {
  /// If it wants anything, the rest is empty: add those to the knowledge and call again.
  wants wanted;

  /// Why the command was not carried out. An ignored signal has an event all the same.
  status verdict;
  /// The event that records the command, now or when the request was first made.
  std::uint64_t sequence = 0;
  /// The tasks that a claim won.
  std::vector<std::string> granted;
  /// The numbers of the routes that it has followed.
  std::vector<std::size_t> followed;

  /// One atomic batch, and what `evolve` makes of it.
  std::vector<v1::Event> events;
  state after;
  std::vector<memo> memos;
  /// Contents that the events name by digest, to be stored before them.
  std::vector<std::string> artifacts;
  /// The workflow from now on, if an amendment or a plan has changed it.
  workflow::model_ptr flow;
  /// For `knowledge`.
  std::unordered_map<std::string, value> values;
};

/// Judges a command. Pure, so callable from any thread.
/// The caller shows nothing of the decision until its events, and all earlier ones, are durable.
[[nodiscard]] decision decide(const state& run, const command& asked, const context& with);

error no_such_run(std::string_view id);
error refusal_of_erased(std::string_view id);

}  // namespace stet::run
