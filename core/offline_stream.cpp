#include "core/offline_stream.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/stream/withheld.hpp"

namespace stet::aggregates {

offline_stream::offline_stream(stream::key key, const limits& bounds, fetcher fetch)
    : key_(std::move(key)),
      state_(any_state::empty(key_.kind)),
      bounds_(bounds),
      fetch_(std::move(fetch)) {
  known_.has_all_facts = true;
  known_.team_ideas.emplace();
  known_.spent_this_month.emplace();
}

result<std::string> offline_stream::fetch(const std::string& digest) const {
  if (digest == empty_digest) return "";
  const auto own = stored_.find(digest);
  return own != stored_.end() ? own->second : fetch_(digest);
}

result<value> offline_stream::open(const v1::Payload& payload) const {
  return open_payload(payload, [this](const std::string& digest) { return fetch(digest); });
}

void offline_stream::store(std::vector<std::string> contents) {
  for (std::string& each : contents) {
    std::string digest = digest_of(each);
    stored_.emplace(std::move(digest), std::move(each));
  }
}

result<bool> offline_stream::supply(stream::outcome& made) {
  for (const std::string& digest : made.missing.artifacts)
    known_.artifacts[digest] = STET_TRY(fetch(digest));
  for (const std::string& digest : made.missing.texts)
    known_.texts[digest] = STET_TRY(stream::or_gone(fetch(digest)));
  if (made.missing.any()) return true;
  known_.artifacts.clear();
  known_.texts.clear();
  // Those of a list that has begun are read again for each of its elements.
  std::uint64_t weight = 0;
  for (const auto& entry : known_.values) weight += entry.first.size() + entry.second.weight();
  if (known_.values.size() > 64 || weight > 2 * bounds_.value) known_.values.clear();
  std::erase_if(made.values, [](const auto& entry) { return !entry.first.starts_with("sha256:"); });
  known_.values.merge(made.values);
  return false;
}

void offline_stream::apply(const v1::Event& event) {
  stream::index_entries entries;
  evolve(state_, event, entries);
  for (stream::index_entry& each : entries) {
    if (each.index == stream::index::lookups) known_.facts[each.key] = std::move(each.content);
  }
}

void offline_stream::apply(decision& made) {
  store(std::move(made.artifacts));
  made.after = {};
  for (const v1::Event& each : made.events) apply(each);
  std::visit([](stream::state& own) { own.outbox = {}; }, state_.held);
  if (made.flow) flow_ = made.flow;
}

result<decision> offline_stream::until_known(const std::function<decision()>& attempt) {
  // Each round fetches an artifact that no earlier one did.
  while (true) {
    decision made = attempt();
    if (!STET_TRY(supply(made))) return made;
  }
}

result<decision> offline_stream::decide(const command& command, time_us now) {
  return decide(command.what,
                {key_, command.envelope, known_, bounds_, now, cat(state_->head->sequence())});
}

result<decision> offline_stream::decide(const any_action& action, const stream::context& context) {
  return until_known([&] { return aggregates::decide(state_, action, context, flow_.get()); });
}

result<decision> offline_stream::try_rule(const v1::Actor& sender, time_us now,
                                          const std::string& entropy,
                                          const std::function<status(run::transaction&)>& rule) {
  const stream::envelope sent{sender};
  const stream::replay again{v1::Cause::default_instance(), [](v1::Event&, const packer&) {}};
  const run::context context{{key_, sent, known_, bounds_, now, entropy, nullptr, &again}, *flow_};
  return until_known([&]() -> decision {
    run::transaction txn(state(), context);
    status verdict = rule(txn);
    run::decision made = std::move(txn).conclude_with_consequences(std::move(verdict));
    return {{std::move(static_cast<stream::outcome&>(made))}, {.flow = made.flow}};
  });
}

}  // namespace stet::aggregates
