#include "services/api/routing/method.hpp"

#include "base/text.hpp"
#include "core/run/roster.hpp"
#include "services/api/auth/task_access.hpp"
#include "services/api/routing/private_texts.hpp"
#include "services/protocol/connect.hpp"

namespace stet::api {
namespace {

template <class Request, class Response>
void invoke(const call_context& call, Request& request, reply<Response> done) {
  if constexpr (requires { serve(call, std::move(request), done); }) {
    if (const status taken = serve(call, std::move(request), done); !taken) done(taken.failure());
  } else {
    call.node().offload(std::move(done),
                        [call, request = std::move(request)] { return serve(call, request); });
  }
}

template <class Request, class Response>
void invoke_here(const call_context& call, Request request, reply<Response> done) {
  const result<admission> admitted =
      call.caller().is_person() ? admission::at_once : admit_token(call, request);
  if (!admitted) {
    done(admitted.failure());
  } else if (*admitted == admission::at_once) {
    invoke(call, request, std::move(done));
  } else {
    auto if_alive = [own = call, request = std::move(request)](const run::state& state,
                                                               reply<Response> next) mutable {
      result<std::string> address = run::address_of_token(state, own.caller());
      if (address && state.origin->hides() && shows_output<Request>)
        address = refusal_for_hidden_files();
      if (address) own.address = *address;
      address ? invoke(own, request, std::move(next)) : next(address.failure());
    };
    call.engine->watch({call.team, own_stream(call)}, 0, 0,
                       then<run::state>(std::move(done), std::move(if_alive)));
  }
}

void forward(const call_context& call, std::uint32_t partition, const http_request& request,
             responder respond) {
  // It takes its turn on the node that does the work.
  call.end_turn();
  result<actors::route> way =
      call.forwarded ? actors::changing_hands(partition) : call.node().owned.route_to(partition);
  if (!way) {
    respond(refusal(way.failure()));
    return;
  }
  call.server->peers().forward(*std::move(way), request,
                               [respond = std::move(respond)](result<http_response> answer) {
                                 respond(answer ? *std::move(answer) : refusal(answer.failure()));
                               });
}

template <class Request>
bool is_long_poll(const Request& request) {
  if constexpr (requires { request.wait_ms(); }) return request.wait_ms() > 0;
  return false;
}

/// Whether it will hardly do more than wait, and so needs no turn. A start says for itself when its
/// work is done.
template <class Request>
bool only_waits(const Request& request) {
  constexpr std::uint32_t shortest_wait_ms = 50;
  if constexpr (std::is_same_v<Request, v1::InboxRequest>) {
    if (request.cursor().empty()) return false;
  }
  if constexpr (requires { request.wait_ms(); })
    return !std::is_same_v<Request, v1::StartRequest> && request.wait_ms() >= shortest_wait_ms;
  return false;
}

/// How long a caller waits for its answer is no part of what it asks.
template <class Request>
std::string digest_of_request(const Request& request) {
  if constexpr (requires { request.wait_ms(); }) {
    if (request.wait_ms() != 0) {
      Request bare = request;
      bare.clear_wait_ms();
      return digest_of_request(bare);
    }
  }
  return sha256(Request::descriptor()->name(), request.SerializeAsString()).substr(0, 8);
}

template <class Request>
bool wants_texts(const Request& request) {
  if constexpr (std::is_same_v<Request, v1::LogRequest>) return request.revealed();
  return !is_one_of<Request, v1::ReadRequest, v1::OutputRequest, v1::DeliverRequest>;
}

template <class Response>
http_response as_http(std::string_view type, const result<Response>& answer) {
  return answer ? http_response{200, std::string(type), connect::encode(type, *answer)}
                : refusal(answer.failure());
}

template <class Request, class Response>
void handle(const call_context& admitted, std::string_view type, const http_request& sent,
            responder respond) {
  call_context call = admitted;
  Request request;
  if (const status decoded = connect::decode(type, sent.body, request, call.node().bounds);
      !decoded) {
    respond(refusal(decoded.failure()));
    return;
  }
  if constexpr (is_one_of<Request, v1::AddIdeaRequest, v1::ListIdeasRequest>) {
    if (call.task && request.run().empty()) request.set_run(call.task->run());
  }
  const bool waits = is_long_poll(request);
  if (waits) respond.note_long_poll();
  // Its room in `intake` would be held for as long as it waits.
  if (waits &&
      !is_one_of<Request, v1::StartRequest, v1::HeartbeatRequest, v1::PromptAgentRequest,
                 v1::AttendRequest> &&
      sent.body.size() > 256 * kib) {
    respond(refusal(invalid("a call of this kind that waits has at most 256 KiB; send less")));
    return;
  }
  if (only_waits(request)) call.end_turn();
  if (const auto partition = partition_for(call, request);
      partition && !call.node().owned.has(*partition)) {
    forward(call, *partition, sent, std::move(respond));
    return;
  }
  if constexpr (requires { request.request_id(); } &&
                !is_one_of<Request, v1::ClaimRequest, v1::ReleaseRequest>)
    call.request_digest = digest_of_request(request);
  reply<Response> done = [type, respond = std::move(respond), &node = call.node(), team = call.team,
                          reveals = wants_texts(request),
                          asker = waits && call.principal ? std::optional(call) : std::nullopt](
                             result<Response> answer) mutable {
    if (const status still = answer && asker ? reauthenticate(*asker) : status(); !still)
      answer = still.failure();
    http_response response = as_http(type, answer);
    if (!reveals || !run::has_stand_in(response.body)) return respond(std::move(response));
    node.offload<Response>([type, respond = std::move(respond)](
                               const result<Response>& whole) { respond(as_http(type, whole)); },
                           [&node, team, answer = std::move(answer)]() mutable {
                             return with_private_texts(node, team, std::move(answer));
                           });
  };
  if constexpr (reads_views<Request>) {
    call.node().horizon.once_current([call, request = std::move(request),
                                      done = std::move(done)](const status& current) mutable {
      current ? invoke_here(call, std::move(request), std::move(done)) : done(current.failure());
    });
  } else {
    invoke_here(call, std::move(request), std::move(done));
  }
}

template <class Request, class Response>
std::pair<const std::string, method> entry(who allowed) {
  return {connect::path_for(*Request::descriptor()), {allowed, handle<Request, Response>}};
}

}  // namespace

const std::map<std::string, method>& methods() {
  static const std::map<std::string, method> all = {
      entry<v1::GetRequest, v1::GetResponse>(who::viewers),
      entry<v1::WatchRequest, v1::WatchResponse>(who::viewers),
      entry<v1::ListRequest, v1::ListResponse>(who::viewers),
      entry<v1::LogRequest, v1::LogResponse>(who::viewers),
      entry<v1::OutputRequest, v1::OutputResponse>(who::viewers),
      entry<v1::DescribeRequest, v1::DescribeResponse>(who::viewers),
      entry<v1::ReplayRequest, v1::ReplayResponse>(who::viewers),
      entry<v1::ChangesRequest, v1::ChangesResponse>(who::viewers),
      entry<v1::QueuesRequest, v1::QueuesResponse>(who::viewers),
      entry<v1::InboxRequest, v1::InboxResponse>(who::viewers),
      entry<v1::ListIdeasRequest, v1::ListIdeasResponse>(who::viewers),
      entry<v1::ListMailRequest, v1::ListMailResponse>(who::viewers),
      entry<v1::DeadMailRequest, v1::DeadMailResponse>(who::viewers),
      entry<v1::WatchMailRequest, v1::WatchMailResponse>(who::viewers),
      entry<v1::ListAgentsRequest, v1::ListAgentsResponse>(who::viewers),
      entry<v1::BriefAgentRequest, v1::BriefAgentResponse>(who::viewers),
      entry<v1::TrackRecordRequest, v1::TrackRecordResponse>(who::viewers),
      entry<v1::WaitAgentRequest, v1::WaitAgentResponse>(who::viewers),
      entry<v1::ScreenRequest, v1::ScreenResponse>(who::viewers),
      entry<v1::ListWorkflowsRequest, v1::ListWorkflowsResponse>(who::viewers),
      entry<v1::ListSchedulesRequest, v1::ListSchedulesResponse>(who::viewers),
      entry<v1::WorkersRequest, v1::WorkersResponse>(who::viewers | who::workers),
      entry<v1::StatusRequest, v1::StatusResponse>(who::viewers | who::server_administrators),
      entry<v1::GetTeamRequest, v1::GetTeamResponse>(who::viewers | who::server_administrators),
      entry<v1::SpendingRequest, v1::SpendingResponse>(who::viewers | who::server_administrators),
      entry<v1::StartRequest, v1::StartResponse>(who::operators),
      entry<v1::PauseRequest, v1::PauseResponse>(who::operators),
      entry<v1::ResumeRequest, v1::ResumeResponse>(who::operators),
      entry<v1::CancelRequest, v1::CancelResponse>(who::operators),
      entry<v1::ForkRequest, v1::ForkResponse>(who::operators),
      entry<v1::AddIdeaRequest, v1::AddIdeaResponse>(who::operators),
      entry<v1::ChangeIdeaRequest, v1::ChangeIdeaResponse>(who::operators),
      entry<v1::StopAgentRequest, v1::StopAgentResponse>(who::operators),
      entry<v1::PublishRequest, v1::PublishResponse>(who::operators),
      entry<v1::SetScheduleRequest, v1::SetScheduleResponse>(who::operators),
      entry<v1::RemoveScheduleRequest, v1::RemoveScheduleResponse>(who::operators),
      entry<v1::SignalRequest, v1::SignalResponse>(who::operators | who::approvers),
      entry<v1::DecideRequest, v1::DecideResponse>(who::operators | who::approvers),
      entry<v1::SendMailRequest, v1::SendMailResponse>(who::operators | who::approvers),
      entry<v1::PopMailRequest, v1::PopMailResponse>(who::operators | who::approvers),
      entry<v1::SettleMailRequest, v1::SettleMailResponse>(who::operators | who::approvers),
      entry<v1::RedeliverMailRequest, v1::RedeliverMailResponse>(who::operators | who::approvers),
      entry<v1::PinRequest, v1::PinResponse>(who::approvers),
      entry<v1::WaiveRequest, v1::WaiveResponse>(who::waivers),
      entry<v1::AmendRequest, v1::AmendResponse>(who::amenders),
      entry<v1::EraseRequest, v1::EraseResponse>(who::administrators),
      entry<v1::SweepRequest, v1::SweepResponse>(who::administrators),
      entry<v1::MigrateRequest, v1::MigrateResponse>(who::administrators),
      entry<v1::SetReviewsRequest, v1::SetReviewsResponse>(who::administrators),
      entry<v1::ApplyPolicyRequest, v1::ApplyPolicyResponse>(who::administrators),
      entry<v1::IssueTokenRequest, v1::IssueTokenResponse>(who::administrators |
                                                           who::server_administrators),
      entry<v1::ListTokensRequest, v1::ListTokensResponse>(who::administrators |
                                                           who::server_administrators),
      entry<v1::RevokeTokenRequest, v1::RevokeTokenResponse>(who::administrators |
                                                             who::server_administrators),
      entry<v1::StartAgentRequest, v1::StartAgentResponse>(who::operators | who::workers),
      entry<v1::PromptAgentRequest, v1::PromptAgentResponse>(who::operators | who::workers),
      entry<v1::ClaimRequest, v1::ClaimResponse>(who::workers),
      entry<v1::CompleteRequest, v1::CompleteResponse>(who::workers),
      entry<v1::HeartbeatRequest, v1::HeartbeatResponse>(who::workers),
      entry<v1::ProgressRequest, v1::ProgressResponse>(who::workers),
      entry<v1::ReleaseRequest, v1::ReleaseResponse>(who::workers),
      entry<v1::MissingRequest, v1::MissingResponse>(who::operators | who::workers |
                                                     who::pool_workers),
      entry<v1::PutRequest, v1::PutResponse>(who::operators | who::workers | who::pool_workers),
      entry<v1::UploadRequest, v1::UploadResponse>(who::operators | who::workers |
                                                   who::pool_workers),
      entry<v1::ReadRequest, v1::ReadResponse>(who::viewers | who::workers | who::pool_workers),
      entry<v1::CreateTeamRequest, v1::CreateTeamResponse>(who::server_administrators),
      entry<v1::ListTeamsRequest, v1::ListTeamsResponse>(who::server_administrators),
      entry<v1::SetShareRequest, v1::SetShareResponse>(who::server_administrators),
      entry<v1::RebuildRequest, v1::RebuildResponse>(who::server_administrators),
      entry<v1::StopRequest, v1::StopResponse>(who::server_administrators),
      entry<v1::ReportAgentRequest, v1::ReportAgentResponse>(who::nobody),
      entry<v1::AttendRequest, v1::AttendResponse>(who::nobody),
      entry<v1::WitnessRequest, v1::WitnessResponse>(who::nobody),
      entry<v1::DeliverRequest, v1::DeliverResponse>(who::nobody),
      entry<v1::NoteRequest, v1::NoteResponse>(who::nobody),
      entry<v1::IdentifyRequest, v1::IdentifyResponse>(who::anybody)};
  return all;
}

}  // namespace stet::api
