#pragma once

#include <optional>
#include <string>

#include "actors/engine/engine.hpp"
#include "services/api/auth/token_signer.hpp"
#include "services/api/live_output.hpp"
#include "services/api/routing/admission_control.hpp"
#include "services/api/routing/peer_client.hpp"

namespace stet::api {

class issuers;
class metrics;
struct principal;

/// What the server's administrator has set.
struct access_settings {
  /// If false, whoever reaches the server's port is taken for its owner.
  bool authenticates = false;
  /// The URLs under which teams' webhooks may lie.
  std::vector<std::string> webhook_roots;
};

/// What the API needs from the server around it, apart from the engine. Any thread may use it.
class host {
 public:
  virtual ~host() = default;

  virtual const access_settings& access() const = 0;
  virtual const token_signer& signing() const = 0;
  virtual issuers& trusted_issuers() = 0;
  virtual admission_control& admission() = 0;
  virtual metrics& counters() = 0;
  virtual live_output& live() = 0;
  virtual peer_client& peers() = 0;

  /// Routes a request anew, on a thread other than that which serves the sockets.
  virtual void defer(http_request request, callback<http_response> respond) = 0;
  /// Has the projections rebuilt, and returns at once.
  virtual void rebuild(reply<v1::RebuildResponse> done) = 0;
  /// Has the server stop, and returns at once.
  virtual void stop() = 0;
};

/// Who makes one call, and on which node. A handler that answers later keeps a copy.
struct call_context {
  host* server;
  actors::engine* engine;
  std::string team;
  /// The attempt whose token the call carries, if any.
  std::optional<v1::AttemptId> task;
  actors::hang_up gone;
  /// Another node has passed the call on, so it goes no further.
  bool forwarded = false;
  /// The agent whose token the call carries, if any.
  std::optional<v1::AgentId> agent;
  /// The address of the task or agent, once `token_check::alive` has found it so. Else empty.
  std::string address;
  /// Null for the server's owner, for another node, and for a task or an agent.
  std::shared_ptr<const api::principal> principal;
  /// Whom the log names in the owner's place.
  std::string on_behalf_of;
  std::weak_ptr<api::turn> turn;
  /// For a request that has an id: a digest of the rest.
  std::string request_digest;

  stream::caller caller() const { return {task, agent}; }

  const actors::node& node() const { return engine->shared(); }
  /// Lets the team's next call in, since from here on this one only waits.
  void end_turn() const {
    if (const auto own = turn.lock()) own->end();
  }
};

/// The caller, as the log names it.
v1::Actor actor_of(const call_context& call);

/// The command for an editor to carry out in the caller's name.
aggregates::command command_of(const call_context& call, aggregates::any_action action,
                               const std::string& request_id);

/// The stream with the caller's own mailbox. For a person, that of `role`, or else the operator's.
std::string own_stream(const call_context& call, const std::string& role = "");

}  // namespace stet::api
