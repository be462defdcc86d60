#include "services/api/call_context.hpp"

#include "services/api/auth/authentication.hpp"

namespace stet::api {

v1::Actor actor_of(const call_context& call) {
  if (call.agent) return stream::actor(v1::Actor::KIND_AGENT, call.agent->address());
  if (call.task) return stream::actor(v1::Actor::KIND_TASK, call.task->task());
  if (!call.principal)
    return stream::actor(v1::Actor::KIND_USER,
                         call.on_behalf_of.empty() ? "local" : call.on_behalf_of);
  v1::Actor user = stream::actor(v1::Actor::KIND_USER, call.principal->name);
  *user.mutable_rights() = call.principal->rights;
  return user;
}

aggregates::command command_of(const call_context& call, aggregates::any_action action,
                               const std::string& request_id) {
  aggregates::command made{
      std::move(action), {actor_of(call), request_id, call.request_digest, nullptr, call.caller()}};
  if (!call.principal) return made;
  v1::Sponsor sponsor;
  sponsor.set_token(call.principal->token_hash.substr(0, team::token_id_digits));
  sponsor.mutable_names()->Add(call.principal->names.begin(), call.principal->names.end());
  if (!sponsor.token().empty() && call.principal->rights.views())
    sponsor.add_names(call.principal->name);
  made.envelope.sponsor = std::make_shared<const v1::Sponsor>(std::move(sponsor));
  return made;
}

std::string own_stream(const call_context& call, const std::string& role) {
  if (call.task) return call.task->run();
  if (call.agent) return mail::stream_for(call.agent->address());
  return mail::stream_for(role.empty() ? mail::operator_address : role);
}

}  // namespace stet::api
