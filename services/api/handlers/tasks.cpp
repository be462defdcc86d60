#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"
#include "services/protocol/workers.hpp"

namespace stet::api {
namespace {

/// Checks that the caller may be this worker, and gives the worker its name in the log.
status admit_worker(const call_context& call, v1::Worker& worker, bool claims) {
  if (!workflow::is_name(worker.id())) {
    return invalid("`worker.id` must be 1 to 128 letters, digits, `_`, `-` or `.`");
  }
  if (!worker.run().empty()) STET_TRY(check_run_id(worker.run()));
  if (claims && worker.queues().empty() == worker.run().empty()) {
    return invalid("a worker serves either `queues` or one `run`; give one of them");
  }
  STET_TRY(check_offer(worker));
  if (!worker.run().empty()) STET_TRY(check_has_runs(call));
  if (!worker.run().empty()) STET_TRY(check_serves(call, team::every_queue));
  for (const std::string& queue : worker.queues()) STET_TRY(check_serves(call, queue));
  // The owner's workers have no principal, but in the pool they need its mark.
  const std::string principal = call.principal                     ? call.principal->name
                                : call.team == team::of_the_server ? "local"
                                                                   : "";
  worker.set_id(team::worker_name(call.team, principal, worker.id()));
  return {};
}

/// Only a worker of the common pool may name a team, and it must.
status admit_attempt(const call_context& call, v1::AttemptId& attempt) {
  if (call.team != team::of_the_server) {
    attempt.clear_team();
    return {};
  }
  if (attempt.team() != team::of_the_server && call.node().teams.find(attempt.team())) return {};
  return invalid(
      "a worker of the common pool must send each `attempt` back whole, with its `team`");
}

const std::string& team_of(const call_context& call, const v1::AttemptId& attempt) {
  return attempt.team().empty() ? call.team : attempt.team();
}

/// Fewer while others wait: tasks come back as they were given out, and a large batch of results
/// would be one long turn.
std::uint32_t slots_for(const call_context& call, std::uint32_t wanted) {
  const auto own = call.turn.lock();
  return own && own->has_line_behind() ? std::min(wanted, 6U) : wanted;
}

std::function<bool()> revocation_test(const call_context& call) {
  if (!call.principal) return {};
  return [call] { return !reauthenticate(call); };
}

void add_tokens(const call_context& call,
                google::protobuf::RepeatedPtrField<v1::Assignment>& assignments) {
  for (v1::Assignment& each : assignments) {
    v1::AttemptId own = each.attempt();
    own.clear_team();
    each.set_token(call.server->signing().issue(team_of(call, each.attempt()), own));
  }
}

status claim_tasks(const call_context& call, v1::ClaimRequest request,
                   reply<v1::ClaimResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(admit_worker(call, *request.mutable_worker(), true));
  request.set_slots(slots_for(call, request.slots()));
  auto answer = [call](actors::assignments won, reply<v1::ClaimResponse> next) {
    v1::ClaimResponse response;
    for (v1::Assignment& each : won) response.add_assignments()->Swap(&each);
    add_tokens(call, *response.mutable_assignments());
    next(std::move(response));
  };
  call.engine->claim({call.team, std::move(request), call.gone,
                      then<actors::assignments>(std::move(done), std::move(answer)),
                      revocation_test(call)});
  return {};
}

status complete_tasks(const call_context& call, v1::CompleteRequest request,
                      reply<v1::CompleteResponse>& done) {
  STET_TRY(admit_worker(call, *request.mutable_worker(), request.claim_slots() > 0));
  if (request.claim_slots() > 0) STET_TRY(check_request_id(request.claim_request_id()));
  request.set_claim_slots(slots_for(call, request.claim_slots()));
  std::vector<std::pair<int, fs::path>> spools;
  for (int at = 0; at < request.results_size(); ++at) {
    v1::Result& each = *request.mutable_results(at);
    STET_TRY(admit_attempt(call, *each.mutable_attempt()));
    STET_TRY(check_run_id(each.attempt().run()));
    if (!each.has_transcript()) continue;
    if (auto file = call.server->live().forget(team_of(call, each.attempt()), each.attempt()))
      spools.emplace_back(at, *file);
  }
  auto answer = [call, spools](v1::CompleteResponse response, reply<v1::CompleteResponse> next) {
    for (const auto& [at, file] : spools) {
      if (response.items(at).code().empty())
        call.node().pool.post([file] { best_effort(os::remove_tree(file)); });
    }
    add_tokens(call, *response.mutable_assignments());
    next(std::move(response));
  };
  call.engine->complete({call.team, std::move(request), call.gone,
                         then<v1::CompleteResponse>(std::move(done), std::move(answer)),
                         revocation_test(call)});
  return {};
}

status renew_leases(const call_context& call, v1::HeartbeatRequest request,
                    reply<v1::HeartbeatResponse>& done) {
  STET_TRY(admit_worker(call, *request.mutable_worker(), false));
  for (v1::AttemptId& each : *request.mutable_attempts()) STET_TRY(admit_attempt(call, each));
  call.engine->heartbeat({call.team, std::move(request), call.gone, std::move(done)});
  return {};
}

status release_tasks(const call_context& call, v1::ReleaseRequest request,
                     reply<v1::ReleaseResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  STET_TRY(admit_worker(call, *request.mutable_worker(), false));
  auto answer = [done = std::move(done)](const status& released) mutable {
    done(released ? result<v1::ReleaseResponse>(v1::ReleaseResponse()) : released.failure());
  };
  call.engine->release({call.team, std::move(request), call.gone, std::move(answer)});
  return {};
}

status list_workers(const call_context& call, const v1::WorkersRequest& /*request*/,
                    reply<v1::WorkersResponse>& done) {
  find_workers(call, std::move(done));
  return {};
}

result<v1::ProgressResponse> append_output(const call_context& call,
                                           const v1::ProgressRequest& request) {
  v1::AttemptId attempt = request.attempt();
  STET_TRY(admit_attempt(call, attempt));
  STET_TRY(check_run_id(attempt.run()));
  const std::string& team = team_of(call, attempt);
  if (call.principal) {
    const run::state state = STET_TRY(call.node().views.state_of({team, attempt.run()}));
    if (team::principal_of_worker(state.tasks[attempt.task()].attempt().worker()) !=
        team::principal_of_worker(team::worker_name(call.team, call.principal->name, "")))
      return fail(errc::failed_precondition, "no worker of `", call.principal->name,
                  "` holds that attempt");
  }
  v1::ProgressResponse response;
  response.set_size(STET_TRY(call.server->live().append(team, request)));
  return response;
}

}  // namespace

void find_workers(const call_context& call, reply<v1::WorkersResponse> done) {
  const actors::ownership& owned = call.node().owned;
  if (owned.dispatches()) {
    call.engine->find_workers(call.team, std::move(done));
  } else if (result<actors::route> way = owned.route_to(owned.dispatch_partition())) {
    call.server->peers().call<v1::WorkersResponse>(*std::move(way), call.team, v1::WorkersRequest(),
                                                   std::chrono::seconds(10), std::move(done));
  } else {
    done(way.failure());
  }
}

STET_ROW(Tasks::Claim, claim_tasks, who::workers, tasks_may::not_call, served_by::dispatcher,
         consistency::local, {.retry_may_differ = true});
STET_ROW(Tasks::Complete, complete_tasks, who::workers, tasks_may::not_call, served_by::dispatcher,
         consistency::local, ordinary);
STET_ROW(Tasks::Heartbeat, renew_leases, who::workers, tasks_may::not_call, served_by::dispatcher,
         consistency::local, {.may_wait_when_large = true});
STET_ROW(Tasks::Release, release_tasks, who::workers, tasks_may::not_call, served_by::dispatcher,
         consistency::local, {.retry_may_differ = true});
STET_ROW(Tasks::Workers, list_workers, who::viewers | who::workers, tasks_may::not_call,
         served_by::dispatcher, consistency::local, ordinary);
STET_ROW(Tasks::Progress, append_output, who::workers, tasks_may::not_call, served_by::dispatcher,
         consistency::local, ordinary);

}  // namespace stet::api
