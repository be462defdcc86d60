#include "actors/presence.hpp"

#include "base/text.hpp"

namespace stet::actors {

void presence::note(const std::string& team, const run::state& before, const run::state& after,
                    time_us now) {
  after.agents.each_changed(before.agents, false,
                            [&](const auto& /*old*/, const v1::AgentRow& row) {
                              const std::lock_guard lock(mutex_);
                              if (!row.alive() || row.latest().silent()) {
                                entries_.erase({team, row.name()});
                              } else if (entry& own = entries_[{team, row.name()}];
                                         own.incarnation != row.incarnation()) {
                                own = {.incarnation = row.incarnation(), .heard = now};
                              }
                            });
}

void presence::hear(const std::string& team, const v1::AgentId& agent,
                    const v1::AttendRequest& said, time_us now) {
  constexpr std::size_t largest_screen = 64 * kib;
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find({team, agent.address()});
  if (found == entries_.end() || found->second.incarnation != agent.incarnation()) return;
  entry& own = found->second;
  own.heard = now;
  if (said.screen_number() <= own.screen_number) return;
  own.screen_number = said.screen_number();
  own.screen = clip(said.screen(), largest_screen);
}

std::optional<std::string> presence::screen(const std::string& team,
                                            const std::string& address) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find({team, address});
  if (found == entries_.end() || found->second.screen_number == 0) return std::nullopt;
  return found->second.screen;
}

std::vector<std::pair<std::string, v1::AgentId>> presence::take_silent(time_us now, duration term) {
  std::vector<std::pair<std::string, v1::AgentId>> silent;
  const std::lock_guard lock(mutex_);
  for (auto& [name, own] : entries_) {
    if (now < later(own.heard, term)) continue;
    own.heard = now;
    v1::AgentId& agent = silent.emplace_back(name.first, v1::AgentId()).second;
    agent.set_address(name.second);
    agent.set_incarnation(own.incarnation);
  }
  return silent;
}

}  // namespace stet::actors
