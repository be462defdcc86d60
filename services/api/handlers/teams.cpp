#include "services/api/handlers/teams.hpp"

#include "services/api/auth/webhook_addresses.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"
#include "services/protocol/version.hpp"

namespace stet::api {
namespace {

/// Holds the answer to a change that may take rights away, until every node goes by it.
template <class Response>
reply<actors::answer> once_it_holds_everywhere(const call_context& call, reply<Response> done) {
  auto hold = [call](Response response, reply<Response> next) {
    call.end_turn();
    call.engine->await_directories(
        [response = std::move(response), next = std::move(next)](const status& waited) mutable {
          next(waited ? result<Response>(std::move(response)) : waited.failure());
        });
  };
  return with_sequence(then<Response>(std::move(done), std::move(hold)));
}

/// The event is the answer, so a request that comes again gets the same.
template <class Response>
reply<actors::answer> with_token(const call_context& call, std::uint64_t events_before,
                                 reply<Response> done) {
  auto describe = [call, events_before](const actors::answer& outcome) -> result<Response> {
    const v1::Event event =
        STET_TRY(event_at(call, stream_of_team(call), outcome.sequence + events_before));
    Response response;
    *response.mutable_token() = event.token_issued().token();
    return response;
  };
  return then_offload<actors::answer>(call, std::move(done), std::move(describe));
}

result<v1::PolicyApplied> read_policy(const call_context& call,
                                      const v1::ApplyPolicyRequest& request) {
  v1::PolicyApplied read =
      STET_TRY(formats::load_policy(request.files(), call.team, call.node().bounds));
  for (const v1::Policy::Webhook& each : read.policy().webhooks())
    STET_TRY(check_webhook(call.server->access(), each.url()));
  return read;
}

status create_team(const call_context& call, const v1::CreateTeamRequest& request,
                   reply<v1::CreateTeamResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  administer(call, request.request_id(), {request}, with_token(call, 2, std::move(done)));
  return {};
}

status apply_policy(const call_context& call, const v1::ApplyPolicyRequest& request,
                    reply<v1::ApplyPolicyResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  auto apply = [call, id = request.request_id()](v1::PolicyApplied read,
                                                 reply<v1::ApplyPolicyResponse> next) {
    administer(call, id, {std::move(read)}, once_it_holds_everywhere(call, std::move(next)));
  };
  call.node().offload(then<v1::PolicyApplied>(std::move(done), std::move(apply)),
                      [call, request] { return read_policy(call, request); });
  return {};
}

status set_share(const call_context& call, const v1::SetShareRequest& request,
                 reply<v1::SetShareResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  v1::ShareSet set;
  set.set_most_share(request.most_share());
  administer(call, request.request_id(), {set}, once_it_holds_everywhere(call, std::move(done)));
  return {};
}

status issue_token(const call_context& call, const v1::IssueTokenRequest& request,
                   reply<v1::IssueTokenResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  administer(call, request.request_id(), {request}, with_token(call, 0, std::move(done)));
  return {};
}

status revoke_token(const call_context& call, const v1::RevokeTokenRequest& request,
                    reply<v1::RevokeTokenResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  administer(call, request.request_id(), {request},
             once_it_holds_everywhere(call, std::move(done)));
  return {};
}

status note_team_job(const call_context& call, const v1::NoteRequest& request,
                     reply<v1::NoteResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  call.engine->change(
      stream_of_team(call),
      {request.has_fired() ? team::state::action(request.fired()) : request.called(),
       stream::actor(v1::Actor::KIND_ENGINE), request.request_id()},
      with_sequence(std::move(done)));
  return {};
}

result<v1::IdentifyResponse> identify_caller(const call_context& call,
                                             const v1::IdentifyRequest& /*request*/) {
  v1::IdentifyResponse response;
  response.set_team(call.team);
  response.set_principal(call.address.empty() ? actor_of(call).name() : call.address);
  if (call.address.empty()) *response.mutable_rights() = rights_of(call);
  if (call.principal) response.set_expires_us(call.principal->expires);
  response.set_version(version());
  response.set_now_us(call.node().env.now());
  return response;
}

result<v1::ListTeamsResponse> list_teams(const call_context& call,
                                         const v1::ListTeamsRequest& /*request*/) {
  v1::ListTeamsResponse response;
  for (const auto& [name, settings] : call.node().teams.all()) {
    v1::ListTeamsResponse::Team& team = *response.add_teams();
    team.set_name(name);
    team.set_members(team::policy_in(settings).members_size());
    team.set_most_share(team::most_share_in(settings));
  }
  return response;
}

result<v1::GetTeamResponse> get_team(const call_context& call,
                                     const v1::GetTeamRequest& /*request*/) {
  const team::settings settings = call.node().teams.of(call.team);
  v1::GetTeamResponse response;
  response.set_name(call.team);
  response.set_most_share(team::most_share_in(settings));
  *response.mutable_policy() = team::policy_in(settings);
  response.mutable_policy()->clear_webhooks();
  if (!rights_of(call).administers()) return response;
  *response.mutable_files() = settings[team::policy_row].policy().files();
  for (const v1::Policy::Webhook& each : team::policy_in(settings).webhooks()) {
    v1::GetTeamResponse::Webhook& hook = *response.add_webhooks();
    hook.set_name(each.name());
    hook.set_url(each.url());
    hook.set_secret("whsec_" + base64(call.server->signing().webhook_key(call.team, each)));
    hook.set_fault(settings[team::fault_rows + each.name()].fault());
  }
  return response;
}

result<v1::SpendingResponse> get_spending(const call_context& call,
                                          const v1::SpendingRequest& request) {
  const time_us now = call.node().env.now();
  const time_us until = request.until_us() > 0 ? std::min(request.until_us(), now) : now;
  return call.node().views.spending(
      call.team,
      request.since_us() > 0 ? std::min(request.since_us(), later(now, std::chrono::days(1)))
                             : start_of_month(until),
      until);
}

result<v1::ListTokensResponse> list_tokens(const call_context& call,
                                           const v1::ListTokensRequest& /*request*/) {
  const team::settings settings = call.node().teams.of(call.team);
  v1::ListTokensResponse response;
  for (const auto& row : settings.starting_with(team::token_rows)) {
    if (row->token().expires_us() > call.node().env.now()) *response.add_tokens() = row->token();
  }
  return response;
}

}  // namespace

STET_ROW(Teams::Create, create_team, who::server_administrators, tasks_may::not_call,
         served_by::team_owner, consistency::local, {.team_may_be_new = true});
STET_ROW(Teams::Apply, apply_policy, who::administrators, tasks_may::not_call,
         served_by::team_owner, consistency::local, ordinary);
STET_ROW(Teams::SetShare, set_share, who::server_administrators, tasks_may::not_call,
         served_by::team_owner, consistency::local, ordinary);
STET_ROW(Tokens::Issue, issue_token, who::administrators | who::server_administrators,
         tasks_may::not_call, served_by::team_owner, consistency::local, ordinary);
STET_ROW(Tokens::Revoke, revoke_token, who::administrators | who::server_administrators,
         tasks_may::not_call, served_by::team_owner, consistency::local,
         {.administrators_need_no_turn = true});
STET_ROW(Peers::Note, note_team_job, who::nobody, tasks_may::not_call, served_by::team_owner,
         consistency::local, ordinary);
STET_ROW(Teams::Identify, identify_caller, who::anybody, tasks_may::read, served_by::any_node,
         consistency::local, ordinary);
STET_ROW(Teams::List, list_teams, who::server_administrators, tasks_may::not_call,
         served_by::any_node, consistency::caught_up, ordinary);
STET_ROW(Teams::Get, get_team, who::viewers | who::server_administrators, tasks_may::not_call,
         served_by::any_node, consistency::caught_up, ordinary);
STET_ROW(Teams::Spending, get_spending, who::viewers | who::server_administrators,
         tasks_may::not_call, served_by::any_node, consistency::caught_up, ordinary);
STET_ROW(Tokens::List, list_tokens, who::administrators | who::server_administrators,
         tasks_may::not_call, served_by::any_node, consistency::caught_up, ordinary);

}  // namespace stet::api
