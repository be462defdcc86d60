#pragma once

#include <optional>
#include <type_traits>

#include "services/api/handlers/operations.hpp"
#include "services/api/handlers/teams.hpp"

/// Which node of a cluster serves which call.
namespace stet::api {

template <class Request, class... Kinds>
inline constexpr bool is_one_of = (std::is_same_v<Request, Kinds> || ...);

/// These read the views, so the node must first have caught up with the log.
template <class Request>
inline constexpr bool reads_views =
    is_one_of<Request, v1::GetRequest, v1::WatchRequest, v1::ListRequest, v1::LogRequest,
              v1::OutputRequest, v1::StatusRequest, v1::MigrateRequest, v1::InboxRequest,
              v1::ListIdeasRequest, v1::ListMailRequest, v1::DeadMailRequest, v1::WatchMailRequest,
              v1::ListAgentsRequest, v1::WaitAgentRequest, v1::BriefAgentRequest,
              v1::TrackRecordRequest, v1::ReplayRequest, v1::ForkRequest, v1::QueuesRequest,
              v1::ListTeamsRequest, v1::GetTeamRequest, v1::SpendingRequest, v1::ListTokensRequest,
              v1::ListWorkflowsRequest, v1::ListSchedulesRequest, v1::SetScheduleRequest>;

/// These of the operating layer go to a stream's editor, or to the node that has that editor.
template <class Request>
inline constexpr bool operates =
    is_one_of<Request, v1::SendMailRequest, v1::PopMailRequest, v1::SettleMailRequest,
              v1::RedeliverMailRequest, v1::StartAgentRequest, v1::StopAgentRequest,
              v1::ReportAgentRequest, v1::WitnessRequest, v1::PromptAgentRequest, v1::ScreenRequest,
              v1::SetReviewsRequest, v1::AttendRequest>;

template <class Request>
inline constexpr bool changes_the_team =
    is_one_of<Request, v1::CreateTeamRequest, v1::ApplyPolicyRequest, v1::SetShareRequest,
              v1::IssueTokenRequest, v1::RevokeTokenRequest, v1::PublishRequest,
              v1::SetScheduleRequest, v1::RemoveScheduleRequest, v1::NoteRequest>;

/// The partition whose owner must serve a request. With none, any node can.
template <class Request>
std::optional<std::uint32_t> partition_for(const call_context& call, const Request& request) {
  if constexpr (is_one_of<Request, v1::StartRequest, v1::ForkRequest>) {
    return call.node().owned.partition_of({call.team, run_id_for(call, request)});
  } else if constexpr (is_one_of<Request, v1::SignalRequest, v1::PauseRequest, v1::ResumeRequest,
                                 v1::CancelRequest, v1::MigrateRequest, v1::WaiveRequest,
                                 v1::AmendRequest, v1::PinRequest, v1::EraseRequest>) {
    return call.node().owned.partition_of({call.team, request.run()});
  } else if constexpr (std::is_same_v<Request, v1::DecideRequest>) {
    return call.node().owned.partition_of(
        {call.team, std::string(run::run_asking(request.question()))});
  } else if constexpr (changes_the_team<Request>) {
    return call.node().owned.partition_of({call.team, std::string(run::team_stream)});
  } else if constexpr (operates<Request>) {
    return call.node().owned.partition_of({call.team, stream_changed_by(call, request)});
  } else if constexpr (std::is_same_v<Request, v1::AddIdeaRequest>) {
    return call.node().owned.partition_of({call.team, stream_holding(request.run())});
  } else if constexpr (std::is_same_v<Request, v1::ChangeIdeaRequest>) {
    return call.node().owned.partition_of({call.team, stream_holding(request.holder())});
  } else if constexpr (is_one_of<Request, v1::WorkersRequest, v1::ClaimRequest, v1::CompleteRequest,
                                 v1::HeartbeatRequest, v1::ReleaseRequest, v1::ProgressRequest,
                                 v1::OutputRequest>) {
    // The node that hears from the workers also holds their live output.
    return call.node().owned.dispatch_partition();
  }
  return std::nullopt;
}

}  // namespace stet::api
