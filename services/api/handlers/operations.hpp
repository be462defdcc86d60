#pragma once

#include "core/operations/address.hpp"
#include "services/api/call_context.hpp"

/// The methods of the operating layer. call.hpp says what holds for all methods.
namespace stet::api {

/// The stream of the caller's own mailbox, or of the human role that it names.
std::string own_stream(const call_context& call, const std::string& role = "");

/// The stream that a request changes.
template <class Request>
std::string stream_changed_by(const call_context& call, const Request& request) {
  if constexpr (requires { request.as(); }) {
    return own_stream(call, request.as());
  } else if constexpr (requires { request.agent(); }) {
    return operations::stream_for(request.agent());
  } else if constexpr (requires { request.id(); }) {
    return std::string(run::run_asking(request.id()));
  } else if constexpr (requires { request.reviews(); }) {
    return std::string(run::track_record);
  } else {
    return own_stream(call);
  }
}

/// Has that stream's editor carry a request out. `next(stream, sequence, done)` gives the answer.
template <class Request, class Response, class Next>
status operate(const call_context& call, const Request& request, reply<Response>& done, Next next) {
  STET_TRY(check_request_id(request.request_id()));
  const run::key stream{call.team, stream_changed_by(call, request)};
  STET_TRY(check_stream_id(stream.id));
  auto go_on = [stream, next = std::move(next)](const actors::answer& outcome,
                                                reply<Response> last) {
    next(stream, outcome.sequence, std::move(last));
  };
  call.engine->change(
      stream, command_of(call, run::operate<Request>{request, call.caller()}, request.request_id()),
      then<actors::answer>(std::move(done), std::move(go_on)));
  return {};
}

/// For a change whose response says nothing.
inline constexpr auto empty_response = []<class Response>(
                                           const run::key& /*stream*/, std::uint64_t /*sequence*/,
                                           reply<Response> done) { done(Response()); };

/// Answers once the letters that an event wrote have been delivered, or after a while.
void await_letters(const call_context& call, const run::key& stream, std::uint64_t sequence,
                   reply<run::state> done);

/// The address that a call which reads is about: by default the caller's own. A token reaches no
/// other mailbox. With `only_state`, a role reaches its run's roles, and a standing agent anybody.
result<std::string> address_to_read(const call_context& call, const std::string& named,
                                    bool only_state = false);

/// A stream's state and workflow, if it has that mailbox. It blocks.
struct mailbox_stream {
  run::state state;
  formats::workflow_ptr flow;
};
result<mailbox_stream> find_mailbox(const call_context& call, const std::string& address);

/// Brings a text that is an artifact into place. It blocks.
status open_text(const call_context& call, v1::Payload& text);

// mail.cpp
status serve(const call_context& call, const v1::SendMailRequest& request,
             reply<v1::SendMailResponse>& done);
status serve(const call_context& call, const v1::RedeliverMailRequest& request,
             reply<v1::RedeliverMailResponse>& done);
status serve(const call_context& call, const v1::PopMailRequest& request,
             reply<v1::PopMailResponse>& done);
status serve(const call_context& call, const v1::SettleMailRequest& request,
             reply<v1::SettleMailResponse>& done);
status serve(const call_context& call, const v1::WatchMailRequest& request,
             reply<v1::WatchMailResponse>& done);
result<v1::ListMailResponse> serve(const call_context& call, const v1::ListMailRequest& request);
result<v1::DeadMailResponse> serve(const call_context& call, const v1::DeadMailRequest& request);

// agents.cpp
status serve(const call_context& call, const v1::StartAgentRequest& request,
             reply<v1::StartAgentResponse>& done);
status serve(const call_context& call, const v1::StopAgentRequest& request,
             reply<v1::StopAgentResponse>& done);
status serve(const call_context& call, const v1::WaitAgentRequest& request,
             reply<v1::WaitAgentResponse>& done);
status serve(const call_context& call, const v1::ReportAgentRequest& request,
             reply<v1::ReportAgentResponse>& done);
status serve(const call_context& call, const v1::PromptAgentRequest& request,
             reply<v1::PromptAgentResponse>& done);
status serve(const call_context& call, const v1::ScreenRequest& request,
             reply<v1::ScreenResponse>& done);
status serve(const call_context& call, const v1::AttendRequest& request,
             reply<v1::AttendResponse>& done);
status serve(const call_context& call, const v1::WitnessRequest& request,
             reply<v1::WitnessResponse>& done);
status serve(const call_context& call, const v1::SetReviewsRequest& request,
             reply<v1::SetReviewsResponse>& done);
result<v1::ListAgentsResponse> serve(const call_context& call,
                                     const v1::ListAgentsRequest& request);
result<v1::BriefAgentResponse> serve(const call_context& call,
                                     const v1::BriefAgentRequest& request);
result<v1::TrackRecordResponse> serve(const call_context& call,
                                      const v1::TrackRecordRequest& request);

}  // namespace stet::api
