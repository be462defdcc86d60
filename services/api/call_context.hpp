#pragma once

#include <optional>
#include <string>

#include "actors/engine.hpp"
#include "services/api/live_output.hpp"
#include "services/api/peer_client.hpp"
#include "services/api/routing/admission_control.hpp"
#include "services/api/seals.hpp"

namespace stet::api {

class issuers;
class metrics;
struct principal;

/// What the server's administrator has set.
struct access_settings {
  /// Otherwise whoever reaches its port is taken for its owner.
  bool authenticates = false;
  /// The URLs under which teams' webhooks may lie.
  std::vector<std::string> webhook_roots;
};

/// What the API needs from the server around it, apart from the engine.
class host {
 public:
  virtual ~host() = default;

  virtual const access_settings& access() const = 0;
  virtual const seals& signer() const = 0;
  virtual issuers& trusted_issuers() = 0;
  virtual admission_control& admission() = 0;
  virtual metrics& counters() = 0;
  virtual live_output& live() = 0;
  virtual peer_client& peers() = 0;

  /// Routes a request anew, on a thread other than that which serves the sockets.
  virtual void defer(http_request request, callback<http_response> respond) = 0;
  /// Both return at once.
  virtual void rebuild(reply<v1::RebuildResponse> done) = 0;
  virtual void stop() = 0;
};

/// One call, from a caller that has been admitted.
struct call_context {
  host* server;
  actors::engine* engine;
  std::string team;
  /// The attempt whose token it carries, if any.
  std::optional<v1::AttemptId> task;
  actors::hang_up gone;
  /// Another node has passed it on, so it goes no further.
  bool forwarded = false;
  /// The agent whose token it carries, if any.
  std::optional<v1::AgentId> agent;
  /// For a call that reads: the address of its token, which has been found alive.
  std::string address;
  /// Null for the server's owner, for another node, and for a task or an agent.
  std::shared_ptr<const api::principal> principal;
  /// Whom the log names in the owner's place.
  std::string on_behalf_of;
  std::weak_ptr<api::turn> turn;
  /// For a request that has an id: a digest of the rest.
  std::string request_digest;

  run::caller caller() const { return {task, agent}; }

  const actors::node& node() const { return engine->shared(); }
  /// From here on it only waits, and need not hold up its team's other calls.
  void end_turn() const {
    if (const auto own = turn.lock()) own->end();
  }
};

/// The one that it names, or that derives from its request id.
std::string run_id_for(const call_context& call, const v1::StartRequest& request);

std::string run_id_for(const call_context& call, const v1::ForkRequest& request);

/// Asks whichever node hears from the workers.
void find_workers(const call_context& call, reply<v1::WorkersResponse> done);

/// One that a caller may choose; a child's is not such.
status check_own_id(const std::string& id);
status check_run_id(const std::string& id);
/// A run's id, or any other stream's.
status check_stream_id(const std::string& id);
v1::Actor actor_of(const call_context& call);
run::command command_of(const call_context& call, run::action action,
                        const std::string& request_id);

/// The stream that has an idea, given the run that holds it, if any does.
inline std::string stream_holding(const std::string& holder) {
  return holder.empty() ? std::string(run::idea_queue) : holder;
}

status check_request_id(const std::string& id);
/// The team of the server's administrators and its common pool has none.
status check_has_runs(const call_context& call);

/// The methods. Each gives an error at once if the request is invalid, and leaves `done` alone;
/// otherwise it takes `done` and answers through it.
status serve(const call_context& call, v1::StartRequest request, reply<v1::StartResponse>& done);
status serve(const call_context& call, const v1::GetRequest& request, reply<v1::GetResponse>& done);
status serve(const call_context& call, const v1::WatchRequest& request,
             reply<v1::WatchResponse>& done);
status serve(const call_context& call, const v1::SignalRequest& request,
             reply<v1::SignalResponse>& done);
status serve(const call_context& call, const v1::PauseRequest& request,
             reply<v1::PauseResponse>& done);
status serve(const call_context& call, const v1::ResumeRequest& request,
             reply<v1::ResumeResponse>& done);
status serve(const call_context& call, const v1::CancelRequest& request,
             reply<v1::CancelResponse>& done);

status serve(const call_context& call, const v1::ForkRequest& request,
             reply<v1::ForkResponse>& done);
status serve(const call_context& call, const v1::EraseRequest& request,
             reply<v1::EraseResponse>& done);
status serve(const call_context& call, const v1::SweepRequest& request,
             reply<v1::SweepResponse>& done);

status serve(const call_context& call, const v1::WaiveRequest& request,
             reply<v1::WaiveResponse>& done);
status serve(const call_context& call, const v1::AmendRequest& request,
             reply<v1::AmendResponse>& done);
status serve(const call_context& call, const v1::PinRequest& request, reply<v1::PinResponse>& done);
status serve(const call_context& call, const v1::DecideRequest& request,
             reply<v1::DecideResponse>& done);
status serve(const call_context& call, const v1::InboxRequest& request,
             reply<v1::InboxResponse>& done);
status serve(const call_context& call, const v1::AddIdeaRequest& request,
             reply<v1::AddIdeaResponse>& done);
status serve(const call_context& call, const v1::ChangeIdeaRequest& request,
             reply<v1::ChangeIdeaResponse>& done);
status serve(const call_context& call, const v1::WorkersRequest& request,
             reply<v1::WorkersResponse>& done);
status serve(const call_context& call, v1::ClaimRequest request, reply<v1::ClaimResponse>& done);
status serve(const call_context& call, v1::CompleteRequest request,
             reply<v1::CompleteResponse>& done);
status serve(const call_context& call, v1::HeartbeatRequest request,
             reply<v1::HeartbeatResponse>& done);
status serve(const call_context& call, v1::ReleaseRequest request,
             reply<v1::ReleaseResponse>& done);

status serve(const call_context& call, v1::DeliverRequest request,
             reply<v1::DeliverResponse>& done);

status serve(const call_context& call, const v1::MigrateRequest& request,
             reply<v1::MigrateResponse>& done);
status serve(const call_context& call, const v1::RebuildRequest& request,
             reply<v1::RebuildResponse>& done);
status serve(const call_context& call, const v1::StopRequest& request,
             reply<v1::StopResponse>& done);

/// These wait for the disk, and are called on the pool.
result<v1::StatusResponse> serve(const call_context& call, const v1::StatusRequest& request);
result<v1::ListResponse> serve(const call_context& call, const v1::ListRequest& request);
result<v1::ListIdeasResponse> serve(const call_context& call, const v1::ListIdeasRequest& request);
result<v1::LogResponse> serve(const call_context& call, const v1::LogRequest& request);
result<v1::ReplayResponse> serve(const call_context& call, const v1::ReplayRequest& request);
result<v1::ChangesResponse> serve(const call_context& call, const v1::ChangesRequest& request);
result<v1::DescribeResponse> serve(const call_context& call, const v1::DescribeRequest& request);
result<v1::QueuesResponse> serve(const call_context& call, const v1::QueuesRequest& request);
result<v1::OutputResponse> serve(const call_context& call, const v1::OutputRequest& request);
result<v1::ProgressResponse> serve(const call_context& call, const v1::ProgressRequest& request);
result<v1::MissingResponse> serve(const call_context& call, const v1::MissingRequest& request);
result<v1::PutResponse> serve(const call_context& call, const v1::PutRequest& request);
result<v1::UploadResponse> serve(const call_context& call, const v1::UploadRequest& request);
result<v1::ReadResponse> serve(const call_context& call, const v1::ReadRequest& request);

}  // namespace stet::api
