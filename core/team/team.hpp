#pragma once

#include <variant>

#include "core/stream/decision.hpp"
#include "core/team/settings.hpp"

/// The aggregate of a team: its policy, tokens, named workflows, schedules and webhooks. The API
/// has seen to it that a command's sender may ask.
namespace stet::team {

struct state : stream::state {
  static constexpr stream::kind kind = stream::kind::team;
  using action =
      std::variant<v1::CreateTeamRequest, v1::ShareSet, v1::PolicyApplied, v1::IssueTokenRequest,
                   v1::RevokeTokenRequest, v1::NamedWorkflow, v1::Schedule, v1::ScheduleRemoved,
                   v1::ScheduleFired, v1::WebhookCalled>;
  using context = stream::context;

  team::settings settings;

  static void each_part(auto visit) {
    stream::state::each_part(visit);
    visit('s', &state::settings);
  }
};

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context);
void evolve(state& current, const v1::Event& event, stream::index_entries& entries);
inline time_us wake_time(const state& /*current*/) { return 0; }

}  // namespace stet::team
