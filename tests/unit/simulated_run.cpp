#include "tests/unit/simulated_run.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/ideas/ideas.hpp"
#include "core/run/evolve.hpp"
#include "events/hash_chain.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

std::string bytes_of(const run::state& state) {
  std::string bytes = state.origin->SerializeAsString() + state.head->SerializeAsString() +
                      state.place->SerializeAsString() + state.review->SerializeAsString();
  const auto add = [&](const auto& table) {
    for (const auto& row : table) bytes += row->SerializeAsString();
  };
  add(state.visits);
  add(state.vars);
  add(state.tasks);
  add(state.evidence);
  add(state.references);
  add(state.claims);
  add(state.ideas);
  add(state.sessions);
  add(state.outbox);
  add(state.agents);
  add(state.unread);
  add(state.ledger);
  add(state.dead);
  add(state.notices);
  add(state.tracks);
  add(state.settings);
  return bytes;
}

}  // namespace

formats::workflow_ptr workflow_of(const std::string& yaml) {
  v1::Definition definition;
  definition.add_files()->set_text(yaml);
  definition.mutable_files(0)->set_path("self.yaml");
  return must(formats::load_definition(definition, {}));
}

std::string simulated_run::digest_for(const std::string& name) { return digest_of(name); }

status simulated_run::send(run::action what, v1::Actor::Kind by, const std::string& request_id) {
  return send({std::move(what), run::actor(by, "someone"), request_id});
}

status simulated_run::send(const run::command& asked) {
  status verdict = send_once(asked);
  pass({});
  return verdict;
}

status simulated_run::send_once(const run::command& asked) {
  const std::string before = bytes_of(live_);
  run::knowledge known;
  while (true) {
    run::decision made = run::decide(live_, asked, {key_, *flow_, known, bounds_, now_, cat(now_)});
    BOOST_REQUIRE_MESSAGE(bytes_of(live_) == before, "decide changed the state that it was given");
    if (!made.wanted.any()) {
      record(made);
      if (made.flow) flow_ = made.flow;
      return made.verdict;
    }
    if (made.wanted.team_ideas)
      known.team_ideas = team_queue != nullptr ? ideas::best_of(team_queue->state().ideas, 20)
                                               : std::vector<v1::Idea>();
    for (const std::string& digest : made.wanted.artifacts)
      known.artifacts[digest] = artifacts_.at(digest);
    for (const std::string& name : made.wanted.memos) {
      BOOST_REQUIRE(!known.memos.contains(name));
      known.memos[name] = memos_.contains(name) ? std::optional(memos_[name]) : std::nullopt;
    }
  }
}

void simulated_run::record(const run::decision& made) {
  if (made.events.empty()) return;
  for (const std::string& content : made.artifacts) artifacts_[digest_of(content)] = content;
  live_ = made.after;

  std::vector<run::memo> memos;
  for (const events::stored_event& each :
       must(events::unseal(must(events::seal(made.events, tip_)).bytes))) {
    must(events::check_link(each, replayed_.head->sequence(), tip_));
    tip_ = each.hash;
    run::evolve(replayed_, each.event, memos);
    fresh_.push_back(each.event);
  }
  for (const run::memo& each : memos) memos_[each.key] = each.content;
  BOOST_REQUIRE_MESSAGE(bytes_of(replayed_) == bytes_of(live_),
                        "replay differs from the live state");
}

void simulated_run::pass(duration time) {
  const time_us end = later(now_, time);
  for (time_us due = run::wake_time(live_); due != 0 && due <= end; due = run::wake_time(live_)) {
    now_ = std::max(now_, due);
    const std::uint64_t before = live_.head->sequence();
    must(send_once({run::tick(), run::actor(v1::Actor::KIND_ENGINE)}));
    BOOST_REQUIRE_MESSAGE(live_.head->sequence() > before,
                          "a run asked to be woken, and did nothing");
  }
  now_ = end;
}

}  // namespace stet::testing
