#include "actors/engine/agent_presence.hpp"

#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "core/team/rights.hpp"

namespace stet::actors {

namespace {

v1::AgentId agent_id(const std::string& address, std::uint32_t incarnation) {
  v1::AgentId made;
  made.set_address(address);
  made.set_incarnation(incarnation);
  return made;
}

}  // namespace

void agent_presence::note(const std::string& team, const mail::state& before,
                          const mail::state& after, time_us now) {
  after.agents.each_changed(
      before.agents, false, [&](const auto& /*old*/, const v1::AgentRow& row) {
        const std::lock_guard lock(mutex_);
        if (!row.alive()) {
          entries_.erase({team, row.name()});
          return;
        }
        entry& own = entries_[{team, row.name()}];
        if (own.incarnation != row.incarnation() || own.is_silent != row.latest().silent()) {
          own = {.incarnation = row.incarnation(),
                 .sponsor = row.sponsor(),
                 .is_silent = row.latest().silent(),
                 .heard = clock_.read(now)};
        }
      });
}

void agent_presence::hear(const std::string& team, const v1::AgentId& agent,
                          const v1::AttendRequest& report, time_us now) {
  constexpr std::size_t largest_screen = 64 * kib;
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find({team, agent.address()});
  if (found == entries_.end() || found->second.incarnation != agent.incarnation()) return;
  entry& own = found->second;
  own.heard = clock_.read(now);
  if (report.screen_number() <= own.screen_number) return;
  own.screen_number = report.screen_number();
  own.screen = clip(report.screen(), largest_screen);
}

std::optional<std::string> agent_presence::screen(const std::string& team,
                                                  const std::string& address) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find({team, address});
  if (found == entries_.end() || found->second.screen_number == 0) return std::nullopt;
  return found->second.screen;
}

void agent_presence::tick(time_us now) {
  const std::lock_guard lock(mutex_);
  clock_.read(now);
}

agent_presence::agents agent_presence::take_silent(time_us now, duration term) {
  agents silent;
  const std::lock_guard lock(mutex_);
  now = clock_.read(now);
  for (auto& [name, own] : entries_) {
    if (own.is_silent || now < later(own.heard, term)) continue;
    own.heard = now;
    silent.emplace_back(name.first, agent_id(name.second, own.incarnation));
  }
  return silent;
}

agent_presence::agents agent_presence::disowned(const team_directory& teams) const {
  agents found;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, own] : entries_) {
    const v1::Sponsor& sponsor = own.sponsor;
    if (sponsor.token().empty() && sponsor.names().empty()) continue;
    const team::settings settings = teams.of(name.first);
    const bool is_revoked = !sponsor.token().empty() &&
                            !settings.starting_with(team::revoked_rows + sponsor.token()).empty();
    const auto may_keep = mail::role_in(name.second).empty() ? team::may_operate : team::may_work;
    if (is_revoked || !may_keep(team::policy_in(settings), sponsor))
      found.emplace_back(name.first, agent_id(name.second, own.incarnation));
  }
  return found;
}

}  // namespace stet::actors
