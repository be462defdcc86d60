#pragma once

#include <variant>

#include "core/stream/decision.hpp"

/// The aggregate of a team: its policy, tokens, named workflows, schedules and webhooks. The API
/// has seen to it that a command's sender may ask.
namespace stet::team {

/// The rows of a team's own stream.
using settings = table<v1::TeamRow>;

inline const std::string policy_row = "policy";
inline const std::string share_row = "share";
/// Prefixes of rows' names. Each goes before a name, or for a token before its hash.
inline const std::string token_rows = "token ";
inline const std::string workflow_rows = "workflow ";
inline const std::string schedule_rows = "schedule ";
inline const std::string fault_rows = "fault ";
/// The prefix of the id of each open request that a webhook has taken.
inline std::string delivered_rows(const std::string& webhook) {
  return "delivered " + webhook + " ";
}

/// The key of the fact that keeps one version of a workflow.
inline std::string version_key(const std::string& name, std::uint32_t version) {
  return "w" + name + " " + std::to_string(version);
}

inline const v1::PolicyApplied& applied_policy(const settings& rows) {
  return rows[policy_row].policy();
}

inline const v1::Policy& policy_in(const settings& rows) { return applied_policy(rows).policy(); }

inline std::uint32_t most_share_in(const settings& rows) {
  return rows[share_row].has_most_share() ? rows[share_row].most_share() : 10;
}

/// The prefix of a revoked token's hash. The row stays until the token would have expired.
inline const std::string revoked_rows = "revoked ";

/// The key of a fact that is there once a token has been revoked.
inline std::string revoked_key(const std::string& hash) { return "k" + hash; }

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
