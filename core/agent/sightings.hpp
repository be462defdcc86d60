#pragma once

#include <vector>

#include "stet/v1/operations_api.pb.h"

/// A *sighting* is word of an agent's state (working, blocked, idle or done) from its own report, a
/// hook, its screen or its process. This has which sighting counts, and what follows from it.
namespace stet::agent {

v1::Sighting sighting(v1::Sighting::State state, v1::Sighting::Source source,
                      std::string_view detail, std::int64_t since_us);

/// Idle or done.
bool is_at_rest(v1::Sighting::State state);
/// Working or blocked.
bool is_busy(v1::Sighting::State state);
/// Queued, or being typed.
bool is_open(const v1::Prompt& prompt);

/// Makes `seen` the agent's state and counts its turns, unless the present state is from a more
/// trusted source. With `is_fresh_start`, as after a prompt has been typed, any source counts.
void observe(v1::AgentObserved& agent, v1::Sighting seen, bool is_fresh_start);

/// The group that the agent is listed in, by whether it is stale, or owes or awaits a reply.
v1::Agent::Lane lane_of(const v1::Agent& agent);

/// What an entry of an agent's ledger stands for.
enum class debt : std::uint8_t { reply_owed, reply_awaited, verdict_owed };
std::vector<v1::Obligation> debts(const v1::Agent& agent, debt kind);

/// Whether a `stet agent wait` is met, can never be, or must go on. If it names no incarnation or
/// turn, the response gives those to wait for.
/// `has_prompts` says that more turns are queued; `is_over`, that the agent's run has ended.
v1::WaitAgentResponse weigh_wait(const v1::WaitAgentRequest& wait, const v1::Agent& agent,
                                 bool has_prompts, bool is_over);

/// What an agent must know after a start or a compaction. Empty if there is nothing to tell.
std::string briefing(const v1::Agent& agent, const std::vector<std::string>& contacts);

}  // namespace stet::agent
