#include "actors/maintenance/stream_merge.hpp"

#include <map>
#include <unordered_set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "events/hash_chain.hpp"

namespace stet::actors {
namespace {

/// An event that tells no other stream anything, and so means the same in any place of this one.
/// The ids of what the operator sent there stand for other mail here.
std::optional<v1::Event> as_merged(v1::Event event, const mail::state& there) {
  if (event.has_mail_arrived()) event.mutable_mail_arrived()->mutable_mail()->clear_request();
  if (event.has_obligation_closed()) event.mutable_obligation_closed()->clear_tells();

  const bool is_kept =
      event.has_work_recorded() || event.has_review_drawn() || event.has_review_given() ||
      event.has_mail_arrived() || event.has_mail_read() ||
      event.obligation_closed().obligation().side() == v1::Obligation::SIDE_REPLIER ||
      (event.has_mail_died() && there.dead.find(event.mail_died().letter().mail().id()) != nullptr);
  return is_kept ? std::optional(std::move(event)) : std::nullopt;
}

/// It keeps its id, unless another idea has that here.
result<std::string> id_here(const node& host, const std::string& team, const v1::Idea& idea,
                            const std::string& origin) {
  const std::vector<v1::Idea> same = STET_TRY(host.views.ideas(team, idea.id(), "", 1)).entries;
  return same.empty() || same.front().offered_us() == idea.offered_us()
             ? idea.id()
             : cat(idea.id(), "-", origin.substr(0, 4));
}

}  // namespace

result<migration> plan_merge(const node& host, const stream::key& key,
                             const std::vector<projections::update>& brought) {
  const auto here = STET_TRY(host.views.state_of<stream::state>(key));
  const auto& there = brought.back().after.state.as<mail::state>();
  // It may have come whole once, and gone on in both places.
  std::unordered_set<std::string> shared;
  STET_TRY(host.views.read_events(key, 0, [&](const events::stored_event& each) {
    shared.insert(each.hash);
    return each.event.sequence() < brought.back().after.state->head->sequence();
  }));
  for (const auto& row : there.ledger) {
    if (row->obligation().side() == v1::Obligation::SIDE_REQUESTER &&
        !shared.contains(brought.back().after.tip))
      return fail(
          errc::failed_precondition, "its request `", row->obligation().id(),
          "` is open, and the answer would not find it there; wait for that, or `stet mail drop ",
          row->obligation().id(), "`, and migrate again");
  }
  const std::string origin = hex(brought.front().after.tip).substr(0, 12);
  migration planned{.sequence_before = here.head->sequence()};
  const auto add = [&](v1::Event event, const std::string& hash) {
    planned.merged.push_back({aggregates::action_for(key.kind, stream::take_in{std::move(event)}),
                              stream::actor(v1::Actor::KIND_RUN, "log " + origin), hex(hash)});
  };
  std::map<std::string, std::string> ideas;
  for (const projections::update& commit : brought) {
    if (shared.contains(commit.after.tip)) continue;
    for (events::stored_event& each : STET_TRY(events::unseal(commit.commit))) {
      if (auto event = as_merged(std::move(each.event), there)) add(*std::move(event), each.hash);
    }
    for (const stream::index_entry& each : commit.entries) {
      if (each.index == stream::index::ideas) ideas[each.key] = each.content;
    }
  }
  for (const std::string& latest : std::views::values(ideas)) {
    if (latest.empty()) continue;  // A run has it now.
    v1::Event event;
    v1::Idea& idea = *event.mutable_ideas_received()->add_ideas();
    idea.ParseFromString(latest);
    const std::string id = STET_TRY(id_here(host, key.team, idea, origin));
    if (id != idea.id()) planned.response.add_renamed_ideas(id);
    idea.set_id(id);
    add(std::move(event), sha256(latest));
  }
  return planned;
}

}  // namespace stet::actors
