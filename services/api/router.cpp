#include "services/api/router.hpp"

#include <map>

#include "base/text.hpp"
#include "core/run/roster.hpp"
#include "services/api/permissions.hpp"
#include "services/api/web.hpp"
#include "services/protocol/connect.hpp"

namespace stet::api {
namespace {

/// Until there are teams, everyone is in this one.
const std::string only_team = "default";

template <class Request, class Response>
void invoke(const call& from, Request& request, reply<Response> done) {
  if constexpr (requires { serve(from, std::move(request), done); }) {
    if (const status taken = serve(from, std::move(request), done); !taken) done(taken.failure());
  } else {
    from.node().offload(std::move(done),
                        [from, request = std::move(request)] { return serve(from, request); });
  }
}

template <class Request, class Response>
void invoke_here(const call& from, Request request, reply<Response> done) {
  const result<admission> admitted =
      from.caller().is_person() ? admission::at_once : admit_token(from, request);
  if (!admitted) {
    done(admitted.failure());
  } else if (*admitted == admission::at_once) {
    invoke(from, request, std::move(done));
  } else {
    auto if_alive = [own = from, request = std::move(request)](const run::state& state,
                                                               reply<Response> next) mutable {
      const result<std::string> address = run::address_of_token(state, own.caller());
      if (address) own.address = *address;
      address ? invoke(own, request, std::move(next)) : next(address.failure());
    };
    from.engine->watch({from.team, own_stream(from)}, 0, 0,
                       then<run::state>(std::move(done), std::move(if_alive)));
  }
}

void forward(const call& from, std::uint32_t partition, const http_request& request,
             callback<http_response> respond) {
  result<actors::route> way =
      from.forwarded ? actors::changing_hands(partition) : from.node().owned.route_to(partition);
  if (!way) {
    respond(refusal(way.failure()));
    return;
  }
  from.server->peers().forward(*std::move(way), request,
                               [respond = std::move(respond)](result<http_response> answer) {
                                 respond(answer ? *std::move(answer) : refusal(answer.failure()));
                               });
}

template <class Request, class Response>
void handle(const call& from, std::string_view type, const http_request& sent,
            callback<http_response> respond) {
  Request request;
  if (const status decoded = connect::decode(type, sent.body, request); !decoded) {
    respond(refusal(decoded.failure()));
    return;
  }
  if constexpr (is_one_of<Request, v1::AddIdeaRequest, v1::ListIdeasRequest>) {
    if (from.task && request.run().empty()) request.set_run(from.task->run());
  }
  if (const auto partition = partition_for(from, request);
      partition && !from.node().owned.has(*partition)) {
    forward(from, *partition, sent, std::move(respond));
    return;
  }
  reply<Response> done = [type, respond = std::move(respond)](const result<Response>& answer) {
    respond(answer ? http_response{200, std::string(type), connect::encode(type, *answer)}
                   : refusal(answer.failure()));
  };
  if constexpr (reads_views<Request>) {
    from.node().horizon.once_current([from, request = std::move(request),
                                      done = std::move(done)](const status& current) mutable {
      current ? invoke_here(from, std::move(request), std::move(done)) : done(current.failure());
    });
  } else {
    invoke_here(from, std::move(request), std::move(done));
  }
}

using method = void (*)(const call&, std::string_view, const http_request&,
                        callback<http_response>);

template <class Request, class Response>
std::pair<const std::string, method> entry() {
  return {connect::path_for(*Request::descriptor()), handle<Request, Response>};
}

const std::map<std::string, method>& methods() {
  static const std::map<std::string, method> all = {
      entry<v1::StartRequest, v1::StartResponse>(),
      entry<v1::GetRequest, v1::GetResponse>(),
      entry<v1::WatchRequest, v1::WatchResponse>(),
      entry<v1::ListRequest, v1::ListResponse>(),
      entry<v1::LogRequest, v1::LogResponse>(),
      entry<v1::OutputRequest, v1::OutputResponse>(),
      entry<v1::SignalRequest, v1::SignalResponse>(),
      entry<v1::PauseRequest, v1::PauseResponse>(),
      entry<v1::ResumeRequest, v1::ResumeResponse>(),
      entry<v1::CancelRequest, v1::CancelResponse>(),
      entry<v1::WaiveRequest, v1::WaiveResponse>(),
      entry<v1::AmendRequest, v1::AmendResponse>(),
      entry<v1::PinRequest, v1::PinResponse>(),
      entry<v1::DescribeRequest, v1::DescribeResponse>(),
      entry<v1::ReplayRequest, v1::ReplayResponse>(),
      entry<v1::ChangesRequest, v1::ChangesResponse>(),
      entry<v1::ForkRequest, v1::ForkResponse>(),
      entry<v1::EraseRequest, v1::EraseResponse>(),
      entry<v1::SweepRequest, v1::SweepResponse>(),
      entry<v1::QueuesRequest, v1::QueuesResponse>(),
      entry<v1::InboxRequest, v1::InboxResponse>(),
      entry<v1::DecideRequest, v1::DecideResponse>(),
      entry<v1::AddIdeaRequest, v1::AddIdeaResponse>(),
      entry<v1::ListIdeasRequest, v1::ListIdeasResponse>(),
      entry<v1::ChangeIdeaRequest, v1::ChangeIdeaResponse>(),
      entry<v1::SendMailRequest, v1::SendMailResponse>(),
      entry<v1::PopMailRequest, v1::PopMailResponse>(),
      entry<v1::SettleMailRequest, v1::SettleMailResponse>(),
      entry<v1::RedeliverMailRequest, v1::RedeliverMailResponse>(),
      entry<v1::ListMailRequest, v1::ListMailResponse>(),
      entry<v1::DeadMailRequest, v1::DeadMailResponse>(),
      entry<v1::WatchMailRequest, v1::WatchMailResponse>(),
      entry<v1::ListAgentsRequest, v1::ListAgentsResponse>(),
      entry<v1::WaitAgentRequest, v1::WaitAgentResponse>(),
      entry<v1::ReportAgentRequest, v1::ReportAgentResponse>(),
      entry<v1::BriefAgentRequest, v1::BriefAgentResponse>(),
      entry<v1::PromptAgentRequest, v1::PromptAgentResponse>(),
      entry<v1::ScreenRequest, v1::ScreenResponse>(),
      entry<v1::StopAgentRequest, v1::StopAgentResponse>(),
      entry<v1::TrackRecordRequest, v1::TrackRecordResponse>(),
      entry<v1::SetReviewsRequest, v1::SetReviewsResponse>(),
      entry<v1::StartAgentRequest, v1::StartAgentResponse>(),
      entry<v1::AttendRequest, v1::AttendResponse>(),
      entry<v1::WitnessRequest, v1::WitnessResponse>(),
      entry<v1::WorkersRequest, v1::WorkersResponse>(),
      entry<v1::ClaimRequest, v1::ClaimResponse>(),
      entry<v1::CompleteRequest, v1::CompleteResponse>(),
      entry<v1::HeartbeatRequest, v1::HeartbeatResponse>(),
      entry<v1::ProgressRequest, v1::ProgressResponse>(),
      entry<v1::ReleaseRequest, v1::ReleaseResponse>(),
      entry<v1::MissingRequest, v1::MissingResponse>(),
      entry<v1::PutRequest, v1::PutResponse>(),
      entry<v1::UploadRequest, v1::UploadResponse>(),
      entry<v1::ReadRequest, v1::ReadResponse>(),
      entry<v1::DeliverRequest, v1::DeliverResponse>(),
      entry<v1::StatusRequest, v1::StatusResponse>(),
      entry<v1::MigrateRequest, v1::MigrateResponse>(),
      entry<v1::RebuildRequest, v1::RebuildResponse>(),
      entry<v1::StopRequest, v1::StopResponse>()};
  return all;
}

result<call> admit(host& server, const result<actors::engine*>& engine, const limits& bounds,
                   const http_request& request) {
  if (request.through == door::tcp) STET_TRY(check_browser(request));
  if (request.through == door::tasks && request.authorization.empty())
    return fail(errc::unauthenticated,
                "this comes from a task, which acts in its own role and never as a person; it "
                "needs its STET_TOKEN");
  if (request.too_large) return over_limit("the request", "message", bounds.message);
  if (!request.content_encoding.empty() && request.content_encoding != "identity") {
    return fail(errc::unimplemented, "compressed requests are not supported; send it as it is");
  }
  // A server whose engine is down can still be stopped.
  static const std::string stop = connect::path_for(*v1::StopRequest::descriptor());
  if (!engine && (request.path != stop || !request.authorization.empty())) return engine.failure();
  call from{&server,      engine ? *engine : nullptr, only_team, std::nullopt,
            request.gone, request.forwarded};
  if (!request.authorization.empty()) {
    run::caller token = STET_TRY(server.tokens().verify(only_team, request.authorization));
    from.task = std::move(token.task);
    from.agent = std::move(token.agent);
  }
  return from;
}

}  // namespace

void route(host& server, const result<actors::engine*>& engine, const limits& bounds,
           const http_request& request, callback<http_response> respond) {
  const auto found = methods().find(request.path);
  const std::string_view type = trim(split(request.content_type, ';').front());
  if (request.path == "/ready") {
    respond(engine ? http_response{200, std::string(connect::json_type), "{}"}
                   : refusal(engine.failure(), 503));
  } else if (std::optional<http_response> page =
                 request.is_post ? std::nullopt : console_page(request.path)) {
    respond(*std::move(page));
  } else if (found == methods().end()) {
    respond(refusal(
        fail(errc::unimplemented, "there is no method ", plain_line(clip(request.path, 100)),
             suggest(request.path, workflow::names_in(methods()))),
        404));
  } else if (!request.is_post) {
    respond(refusal(fail(errc::unimplemented, "methods take POST"), 405));
  } else if (type != connect::json_type && type != connect::binary_type) {
    respond(refusal(invalid("set Content-Type to application/json or application/proto"), 415));
  } else if (const result<call> from = admit(server, engine, bounds, request)) {
    found->second(*from, type == connect::json_type ? connect::json_type : connect::binary_type,
                  request, std::move(respond));
  } else {
    respond(refusal(from.failure()));
  }
}

status check_run_id(const std::string& id) {
  const std::string root(run::root_of(id));
  const bool is_child =
      id.size() <= 2000 && id.find_first_not_of("+0123456789", root.size()) == std::string::npos;
  return check_own_id(is_child ? root : id);
}

status check_stream_id(const std::string& id) {
  if (id == run::idea_queue || id == run::track_record) return {};
  return id.starts_with('@') && check_own_id(id.substr(1)) ? status() : check_run_id(id);
}

status check_own_id(const std::string& id) {
  if (workflow::is_name(id) && !id.starts_with('-') && !id.starts_with('.')) return {};
  return invalid("`", plain_line(clip(id, 140)),
                 "` cannot be a run's id; use 1 to 128 letters, "
                 "digits, `_`, `-` or `.`, and start with neither of the last two");
}

status check_request_id(const std::string& id) {
  if (!id.empty() && id.size() <= 128) return {};
  return invalid(
      "a change needs a `request_id` of 1 to 128 bytes; make a new one for each change, "
      "and send the same one when you retry");
}

}  // namespace stet::api
