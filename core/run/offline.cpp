#include "core/run/offline.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/evolve.hpp"
#include "core/run/withheld.hpp"

namespace stet::run {

offline_run::offline_run(run::key key, const limits& bounds, fetcher fetch)
    : key_(std::move(key)), bounds_(bounds), fetch_(std::move(fetch)) {
  known_.has_all_memos = true;
  known_.team_ideas.emplace();
}

result<std::string> offline_run::fetch(const std::string& digest) const {
  if (digest == empty_digest) return "";
  const auto own = stored_.find(digest);
  return own != stored_.end() ? own->second : fetch_(digest);
}

result<value> offline_run::open(const v1::Payload& payload) const {
  return open_payload(payload, [this](const std::string& digest) { return fetch(digest); });
}

void offline_run::store(std::vector<std::string> contents) {
  for (std::string& each : contents) {
    std::string digest = digest_of(each);
    stored_.emplace(std::move(digest), std::move(each));
  }
}

void offline_run::apply(const v1::Event& event) {
  std::vector<memo> memos;
  evolve(state_, event, memos);
  for (memo& each : memos) known_.memos[each.key] = std::move(each.content);
  // Nothing is delivered, and the letters would only pile up.
  state_.outbox = {};
}

void offline_run::apply(decision& made) {
  store(std::move(made.artifacts));
  made.after = {};
  for (const v1::Event& each : made.events) apply(each);
  if (made.flow) flow_ = made.flow;
}

result<decision> offline_run::until_known(const std::function<decision()>& attempt) {
  // Each round fetches an artifact that no earlier one did.
  while (true) {
    decision made = attempt();
    for (const std::string& digest : made.wanted.artifacts)
      known_.artifacts[digest] = STET_TRY(fetch(digest));
    for (const std::string& digest : made.wanted.texts)
      known_.texts[digest] = STET_TRY(or_gone(fetch(digest)));
    if (made.wanted.any()) continue;
    known_.artifacts.clear();
    known_.texts.clear();
    // Those of a fan that has begun are read again for each of its elements.
    std::uint64_t weight = 0;
    for (const auto& entry : known_.values) weight += entry.first.size() + entry.second.weight();
    if (known_.values.size() > 64 || weight > 2 * bounds_.value) known_.values.clear();
    std::erase_if(made.values,
                  [](const auto& entry) { return !entry.first.starts_with("sha256:"); });
    known_.values.merge(made.values);
    return made;
  }
}

result<decision> offline_run::decide(const command& asked, time_us now) {
  return until_known([&] {
    return run::decide(state_, asked,
                       {key_, *flow_, known_, bounds_, now, cat(state_.head->sequence())});
  });
}

result<decision> offline_run::try_rule(const std::string& id, const v1::Actor& by, time_us now,
                                       const std::function<status(draft&)>& rule) {
  const run::key key{key_.team, id};
  const command asked{tick(), by};
  const context with{key, *flow_, known_, bounds_, now, ""};
  return until_known([&] {
    draft to(state_, asked, with);
    status verdict = rule(to);
    return std::move(to).conclude(std::move(verdict));
  });
}

}  // namespace stet::run
