#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/runtime/in_flight.hpp"
#include "base/callback.hpp"
#include "core/aggregates.hpp"
#include "core/run/commands.hpp"
#include "core/team/rights.hpp"
#include "formats/definition.hpp"
#include "stet/v1/api.pb.h"

/// What actors send each other.
namespace stet::actors {

using assignments = std::vector<v1::Assignment>;

/// A stream actor answers before its events are durable, so that what follows from them can join
/// the same sync. Whoever receives an answer shows it to nobody before `journal::when_durable`.
struct answer {
  std::uint64_t sequence = 0;
  assignments granted;
  /// For `history`.
  std::uint64_t events_added = 0;
};

/// For a sender that needs to hear only whether it worked.
inline reply<answer> status_only(reply<void> done) {
  return [done = std::move(done)](const result<answer>& outcome) mutable {
    done(outcome ? status() : outcome.failure());
  };
}

/// Work for a stream's actor.
struct request {
  aggregates::command command;
  /// For `start`, and for `history`.
  formats::workflow_ptr flow;
  /// For `finish`: what the worker brought, which is still to be examined.
  std::unique_ptr<v1::Result> unexamined;
  /// In place of a command: the run's next commits, from another log.
  std::vector<std::string> history;
  reply<answer> done;
  in_flight::pass pass;
};

/// A request passes through several mailboxes, and is too large to be moved into each.
using request_ptr = std::unique_ptr<request>;

inline request_ptr make_request(aggregates::command command, reply<answer> done) {
  return request_ptr(new request{.command = std::move(command), .done = std::move(done)});
}

/// Set once the caller of a long poll has hung up.
using hang_up = std::shared_ptr<const std::atomic<bool>>;

/// A call from a team's worker.
template <class Request, class Response>
struct worker_call {
  std::string team;
  Request request;
  hang_up gone;
  reply<Response> done;
  /// Whether its token has been revoked, or has expired, while it waited.
  std::function<bool()> is_barred;

  bool has_hung_up() const { return gone && *gone; }
  bool is_of_the_pool() const { return team == team::of_the_server; }
  /// A worker of the common pool says whose each of its attempts is.
  const std::string& team_of(const v1::AttemptId& attempt) const {
    return is_of_the_pool() ? attempt.team() : team;
  }
};

using claim_call = worker_call<v1::ClaimRequest, assignments>;
using heartbeat_call = worker_call<v1::HeartbeatRequest, v1::HeartbeatResponse>;
using release_call = worker_call<v1::ReleaseRequest, void>;

inline time_us end_of_wait(time_us now, std::uint32_t wait_ms) {
  return later(now, std::chrono::milliseconds(std::min(wait_ms, 60'000U)));
}

}  // namespace stet::actors
