#pragma once

#include "base/text.hpp"
#include "services/api/routing/placement.hpp"

/// What the token of a task, or of an agent in a terminal, may call. What is not named is refused.
namespace stet::api {

enum class admission : std::uint8_t {
  /// The editor checks the token itself, and can repeat the answer to a move that ended it.
  at_once,
  if_alive,
};

/// The run that a request is about, for the methods that a task may call on its own run.
template <class Request>
const std::string* run_open_to_tasks(const Request& request) {
  if constexpr (std::is_same_v<Request, v1::OutputRequest>) {
    return &request.attempt().run();
  } else if constexpr (is_one_of<Request, v1::GetRequest, v1::WatchRequest, v1::LogRequest,
                                 v1::ListIdeasRequest, v1::SignalRequest, v1::WaiveRequest,
                                 v1::AmendRequest, v1::AddIdeaRequest>) {
    return &request.run();
  }
  return nullptr;
}

/// These could quote hidden files.
template <class Request>
inline constexpr bool shows_output =
    is_one_of<Request, v1::GetRequest, v1::WatchRequest, v1::LogRequest, v1::OutputRequest>;

inline error refusal_for_hidden_files() {
  return fail(errc::permission_denied, "this run has hidden files, so its tasks may not read it");
}

template <class Request>
result<admission> admit_token(const call_context& call, const Request& request) {
  if constexpr (is_one_of<Request, v1::SendMailRequest, v1::PopMailRequest, v1::ReportAgentRequest,
                          v1::WitnessRequest>) {
    return admission::at_once;
  } else if constexpr (is_one_of<Request, v1::ListMailRequest, v1::DeadMailRequest,
                                 v1::WatchMailRequest, v1::ListAgentsRequest, v1::WaitAgentRequest,
                                 v1::BriefAgentRequest, v1::AttendRequest, v1::IdentifyRequest>) {
    return admission::if_alive;
  } else if constexpr (is_one_of<Request, v1::SettleMailRequest, v1::RedeliverMailRequest>) {
    if (stream_changed_by(call, request) == own_stream(call)) return admission::at_once;
    return fail(errc::permission_denied, "only the sender of `",
                plain_line(clip(request.id(), 140)), "`, or a person, may do that");
  } else if constexpr (std::is_same_v<Request, v1::DecideRequest>) {
    return fail(errc::permission_denied, "only a person answers a request, and never a task");
  } else {
    const std::string* run = run_open_to_tasks(request);
    if (call.agent && run != nullptr && run->empty() &&
        is_one_of<Request, v1::AddIdeaRequest, v1::ListIdeasRequest>)
      return admission::if_alive;
    if (!call.task)
      return fail(
          errc::permission_denied,
          "an agent with no task may use its mail, report on itself and offer ideas, and no more");
    if (run == nullptr || *run != call.task->run())
      return fail(
          errc::permission_denied,
          "a task may read and signal its own run, offer it ideas and use its mail, and no more");
    return is_one_of<Request, v1::SignalRequest, v1::WaiveRequest, v1::AmendRequest,
                     v1::AddIdeaRequest>
               ? admission::at_once
               : admission::if_alive;
  }
}

}  // namespace stet::api
