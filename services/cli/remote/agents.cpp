#include "services/cli/remote/agents.hpp"

#include "core/stream/key.hpp"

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

namespace {

result<std::set<std::string>> merge_queue_ids(client::client& api) {
  std::set<std::string> ids;
  v1::ListQueuesRequest request;
  do {
    const auto page = STET_TRY(api.call<v1::ListQueuesResponse>(request));
    ids.insert(page.queues().begin(), page.queues().end());
    request.set_page(page.next_page());
  } while (!request.page().empty());
  return ids;
}

}  // namespace

result<std::set<std::string>> other_stream_ids(client::client& api) {
  std::set<std::string> ids;
  for (std::uint8_t number = 0;; ++number) {
    // No default, so that a new kind of stream does not compile until it is listed here.
    switch (stream::kind{number}) {
      case stream::kind::run: continue;
      case stream::kind::agent:
        ids.insert(mail::stream_for(mail::operator_address));
        for (const v1::Agent& each : STET_TRY(list_agents(api, "", true))) {
          if (mail::role_in(each.address()).empty())
            ids.insert(stream::id_of_agent(each.address()));
        }
        continue;
      case stream::kind::ideas: ids.emplace(stream::ideas_id); continue;
      case stream::kind::track_record: ids.emplace(stream::track_record_id); continue;
      case stream::kind::team: ids.emplace(stream::team_id); continue;
      case stream::kind::merge_queue: ids.merge(STET_TRY(merge_queue_ids(api))); continue;
    }
    // The number is past the last kind.
    return ids;
  }
}

}  // namespace stet::cli
