#pragma once

#include <vector>

#include "stet/v1/operations_api.pb.h"

/// An agent's operating state: what moves it, and what follows from it.
namespace stet::agent {

v1::Sighting sighting(v1::Sighting::State state, v1::Sighting::Source source,
                      std::string_view detail, std::int64_t since_us);

/// Idle or done.
bool is_at_rest(v1::Sighting::State state);
bool is_busy(v1::Sighting::State state);
bool is_open(const v1::Prompt& prompt);

/// Takes in a sighting, unless a better source has spoken in this turn. `is_fresh_start` says that
/// what was known is out of date, as it is once a prompt has gone in.
void observe(v1::AgentObserved& agent, v1::Sighting seen, bool is_fresh_start);

v1::Agent::Lane lane_of(const v1::Agent& agent);

/// What an entry of an agent's ledger stands for.
enum class debt : std::uint8_t { reply_owed, reply_awaited, verdict_owed };
std::vector<v1::Obligation> debts(const v1::Agent& agent, debt kind);

/// How a wait stands. It ties one that names no incarnation or turn to the present ones.
/// `has_prompts` says that more turns are queued; `is_over`, that the agent's run has ended.
v1::WaitAgentResponse weigh_wait(const v1::WaitAgentRequest& wait, const v1::Agent& agent,
                                 bool has_prompts, bool is_over);

/// What an agent must know after a start or a compaction. Empty if there is nothing to tell.
std::string briefing(const v1::Agent& agent, const std::vector<std::string>& contacts);

}  // namespace stet::agent
