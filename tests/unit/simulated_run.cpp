#include "tests/unit/simulated_run.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/ideas/merge_and_rank.hpp"
#include "core/run/decide.hpp"
#include "events/hash_chain.hpp"
#include "tests/support/must.hpp"

namespace stet::testing {
namespace {

template <class Row>
void add_rows(const shared_row<Row>& row, std::string& bytes) {
  bytes += row->SerializeAsString();
}

template <class Row>
void add_rows(const table<Row>& rows, std::string& bytes) {
  for (const auto& row : rows) add_rows(row, bytes);
}

std::string bytes_of(const aggregates::any_state& any) {
  std::string bytes;
  std::visit(
      [&]<stream::aggregate State>(const State& state) {
        State::each_part([&](char /*letter*/, auto part) { add_rows(state.*part, bytes); });
      },
      any.held);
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

status simulated_run::send(const aggregates::command& asked) {
  status verdict = send_once(asked);
  pass({});
  return verdict;
}

status simulated_run::send_once(const aggregates::command& asked) {
  const std::string before = bytes_of(live_);
  stream::lookups known;
  while (true) {
    aggregates::decision made = aggregates::decide(
        live_, asked.what, {key_, asked.envelope, known, bounds_, now_, cat(now_)}, flow_.get());
    BOOST_REQUIRE_MESSAGE(bytes_of(live_) == before, "decide changed the state that it was given");
    if (!made.missing.any()) {
      record(made);
      if (made.flow) flow_ = made.flow;
      return made.verdict;
    }
    if (made.missing.team_ideas)
      known.team_ideas = team_queue != nullptr
                             ? ideas::best_of(team_queue->any().as<ideas::state>().ideas, 20)
                             : std::vector<v1::Idea>();
    for (const std::string& digest : made.missing.artifacts)
      known.artifacts[digest] = artifacts_.at(digest);
    for (const std::string& name : made.missing.facts) {
      BOOST_REQUIRE(!known.facts.contains(name));
      known.facts[name] = memos_.contains(name) ? std::optional(memos_[name]) : std::nullopt;
    }
  }
}

void simulated_run::record(const aggregates::decision& made) {
  if (made.events.empty()) return;
  for (const std::string& content : made.artifacts) artifacts_[digest_of(content)] = content;
  live_ = made.after;

  stream::index_entries entries;
  for (const events::stored_event& each :
       must(events::unseal(must(events::seal(made.events, tip_)).bytes))) {
    must(events::check_link(each, replayed_->head->sequence(), tip_));
    tip_ = each.hash;
    aggregates::evolve(replayed_, each.event, entries);
    fresh_.push_back(each.event);
  }
  for (const stream::index_entry& each : entries) {
    if (each.index == stream::index::lookups) memos_[each.key] = each.content;
  }
  BOOST_REQUIRE_MESSAGE(bytes_of(replayed_) == bytes_of(live_),
                        "replay differs from the live state");
}

void simulated_run::pass(duration time) {
  const time_us end = later(now_, time);
  for (time_us due = aggregates::wake_time(live_); due != 0 && due <= end;
       due = aggregates::wake_time(live_)) {
    now_ = std::max(now_, due);
    const std::uint64_t before = live_->head->sequence();
    must(send_once({action(stream::tick()), stream::actor(v1::Actor::KIND_ENGINE)}));
    BOOST_REQUIRE_MESSAGE(live_->head->sequence() > before,
                          "a run asked to be woken, and did nothing");
  }
  now_ = end;
}

}  // namespace stet::testing
