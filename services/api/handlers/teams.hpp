#pragma once

#include "services/api/call_context.hpp"

/// What the handlers of a team's own stream share.
namespace stet::api {

inline stream::key stream_of_team(const call_context& call) { return {call.team, stream::team_id}; }

/// Has the team's editor make a change. `describe(sequence)` gives the answer, on the pool.
template <class Response, class Describe>
void administer(const call_context& call, const std::string& request_id, team::state::action change,
                reply<Response> done, Describe describe) {
  auto answer = [call, describe = std::move(describe)](const actors::answer& outcome,
                                                       reply<Response> next) {
    call.node().offload(std::move(next), [=] { return describe(outcome.sequence); });
  };
  call.engine->change(stream_of_team(call), command_of(call, std::move(change), request_id),
                      then<actors::answer>(std::move(done), std::move(answer)));
}

template <class Response>
result<Response> sequence_response(std::uint64_t sequence) {
  Response response;
  response.set_sequence(sequence);
  return response;
}

/// One event of the team's stream. It blocks.
result<v1::Event> team_event(const call_context& call, std::uint64_t sequence);

/// Finds a workflow by `NAME` or `NAME@VERSION`, once this node has caught up with the log.
void find_in_catalog(const call_context& call, const std::string& named,
                     reply<v1::NamedWorkflow> done);

}  // namespace stet::api
