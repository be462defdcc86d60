#pragma once

#include "services/api/call_context.hpp"

/// What the handlers of a team's own stream share.
namespace stet::api {

inline stream::key stream_of_team(const call_context& call) { return {call.team, stream::team_id}; }

/// Has the team's editor make a change.
inline void administer(const call_context& call, const std::string& request_id,
                       team::state::action change, reply<actors::answer> done) {
  call.engine->change(stream_of_team(call), command_of(call, std::move(change), request_id),
                      std::move(done));
}

/// Finds a workflow by `NAME` or `NAME@VERSION`, once this node has caught up with the log.
void find_in_catalog(const call_context& call, const std::string& named,
                     reply<v1::NamedWorkflow> done);

}  // namespace stet::api
