#pragma once

#include <set>

#include "services/client/client.hpp"
#include "stet/v1/operations_api.pb.h"

/// Reads of agents and their mail.
namespace stet::cli {

/// How much an agent needs a person. The lower, the sooner somebody should look.
enum class urgency : std::uint8_t {
  stale,
  blocked,
  held_up,
  turned_down,
  undelivered,
  owing,
  done,
  working,
  calm
};
urgency urgency_of(const v1::Agent& agent);
bool has_overdue(const v1::Agent& agent);

/// Returns a role's run, or the last run that a standing agent worked for.
std::string run_id_of(const v1::Agent& agent);

/// Returns the team's agents, or one run's, the most urgent first. `all` adds stopped agents.
result<std::vector<v1::Agent>> list_agents(client::client& api, const std::string& run = "",
                                           bool all = false);
/// Returns the agent at `address`, or the caller itself if that is empty.
result<v1::Agent> get_agent(client::client& api, const std::string& address);

result<std::vector<v1::DeadLetter>> list_dead_letters(client::client& api);

/// Returns the ids of the team's streams that are no run's.
result<std::set<std::string>> other_stream_ids(client::client& api);

}  // namespace stet::cli
