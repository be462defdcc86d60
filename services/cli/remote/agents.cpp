#include "services/cli/remote/agents.hpp"

#include "base/text.hpp"
#include "core/mail/address.hpp"
#include "services/cli/remote/queries.hpp"

namespace stet::cli {

urgency urgency_of(const v1::Agent& agent) {
  const v1::Sighting::State state = agent.seen().state();
  if (agent.lane() == v1::Agent::LANE_STALE) return urgency::stale;
  if (state == v1::Sighting::STATE_BLOCKED) return urgency::blocked;
  if (has_overdue(agent)) return urgency::held_up;
  if (agent.dead_letters() > 0) return urgency::undelivered;
  if (agent.lane() == v1::Agent::LANE_PENDING) return urgency::owing;
  if (state == v1::Sighting::STATE_DONE) return urgency::done;
  return state == v1::Sighting::STATE_WORKING ? urgency::working : urgency::calm;
}

bool has_overdue(const v1::Agent& agent) {
  return std::ranges::any_of(agent.ledger(), &v1::Obligation::overdue);
}

std::string run_id_of(const v1::Agent& agent) {
  return agent.has_attempt() ? agent.attempt().run() : mail::run_in(agent.address());
}

result<std::vector<v1::Agent>> list_agents(client::client& api, const std::string& run, bool all) {
  v1::ListAgentsRequest request;
  request.set_run(valid_utf8(run));
  request.set_all(all);
  auto found = STET_TRY(read_pages(api, request, &v1::ListAgentsResponse::agents));
  std::ranges::stable_sort(found, {}, urgency_of);
  return found;
}

result<v1::Agent> get_agent(client::client& api, const std::string& address) {
  v1::WaitAgentRequest request;
  request.set_agent(valid_utf8(address));
  return STET_TRY(api.call<v1::WaitAgentResponse>(request)).agent();
}

result<std::vector<v1::DeadLetter>> list_dead_letters(client::client& api) {
  return read_pages(api, v1::DeadMailRequest(), &v1::DeadMailResponse::letters);
}

}  // namespace stet::cli
