// What callers ask of an engine. engine.cpp has how one starts and stops.
#include "actors/attempts/stored_trees.hpp"
#include "actors/dispatch/dispatcher.hpp"
#include "actors/engine/engine.hpp"
#include "actors/maintenance/erasure.hpp"
#include "actors/maintenance/fork_plan.hpp"
#include "actors/maintenance/migration.hpp"
#include "actors/maintenance/sweep.hpp"
#include "actors/runtime/gather.hpp"
#include "actors/streams/timekeeper.hpp"
#include "base/digest.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/decide.hpp"
#include "core/run/proof/rework.hpp"

namespace stet::actors {
namespace {

/// Fills in the definition's digest, and gives the workflow.
result<formats::workflow_ptr> prepare_start(const node& host, const std::string& team,
                                            run::start& command,
                                            const std::optional<v1::Definition>& definition) {
  if (definition) command.definition = STET_TRY(host.workflows.pin(team, *definition));
  STET_TRY(check_tree(host.artifacts, team, command.base));
  STET_TRY(check_tree(host.artifacts, team, command.files));
  if (!command.proposal.empty())
    STET_TRY(check_edit(host.artifacts, team, command.base, command.proposal));
  if (std::optional<v1::Rework>& rework = command.rework) {
    STET_TRY(check_edit(host.artifacts, team, command.base, rework->asked().tree()));
    STET_TRY(run::complete_rework(
        *rework, STET_TRY(host.views.state_of({team, rework->asked().run()})), command.definition));
  }
  formats::workflow_ptr flow = STET_TRY(host.workflows.load(team, command.definition));
  for (const v1::HiddenFolder& each : std::views::values(flow->hidden)) {
    if (!each.tree().empty()) STET_TRY(check_tree(host.artifacts, team, each.tree()));
  }
  return flow;
}

/// Only a workflow that requires something of the team's workers waits to hear of them.
void deliver_start(const node& host, const stream::key& run, request_ptr job,
                   const engine::survey& workers) {
  const bool own_worker = job->command.find<run::start>()->own_worker;
  const auto needs_them = [&](const workflow::task* each) {
    return !each->settings.capabilities.empty() && (!own_worker || each->role->external);
  };
  if (!workers || std::ranges::none_of(job->flow->all_tasks(), needs_them)) {
    host.deliver(run, std::move(job));
    return;
  }
  workers([&host, run, job = std::move(job)](const result<v1::WorkersResponse>& found) mutable {
    if (!found) return job->done(found.failure());
    auto& start = *job->command.find<run::start>();
    start.workers.assign(found->workers().begin(), found->workers().end());
    start.workers_incomplete = found->incomplete();
    host.deliver(run, std::move(job));
  });
}

/// Gives a worker that waits the moment it needs to claim a new run's task in the same sync.
reply<answer> with_first_claim(const node& host, reply<answer> done) {
  return then<answer>(std::move(done), [&host](answer started, reply<answer> next) {
    host.dispatcher.send(&dispatcher::linger,
                         reply<void>([started = std::move(started), next = std::move(next)](
                                         const status&) mutable { next(std::move(started)); }));
  });
}

status prepare_amendment(const node& host, const stream::key& run, run::amend& command,
                         const v1::Definition& amendment) {
  const run::state state = STET_TRY(host.views.state_of(run));
  if (!state.exists()) return stream::no_such_stream(run.id);
  v1::Definition first;
  first.ParseFromString(STET_TRY(host.artifacts.fetch(run.team, state.origin->definition())));
  command.definition = STET_TRY(host.workflows.pin(
      run.team, STET_TRY(formats::amend(std::move(first), amendment.files(), host.bounds))));
  command.flow = STET_TRY(host.workflows.load(run.team, command.definition));
  return {};
}

v1::CompleteResponse describe(const std::vector<result<answer>>& answers) {
  v1::CompleteResponse response;
  for (const result<answer>& each : answers) {
    v1::CompleteResponse::Item& item = *response.add_items();
    if (each) continue;
    item.set_code(std::string(name_of(each.failure().code)));
    item.set_message(each.failure().message);
  }
  return response;
}

using complete_call = worker_call<v1::CompleteRequest, v1::CompleteResponse>;

/// The editors have queued what follows from the results, so this claim can take it at once.
void claim_next(const node& host, complete_call call, v1::CompleteResponse response) {
  claim_call next{.team = std::move(call.team),
                  .gone = std::move(call.gone),
                  .is_barred = std::move(call.is_barred)};
  next.request.set_request_id(call.request.claim_request_id());
  next.request.set_slots(call.request.claim_slots());
  next.request.mutable_worker()->Swap(call.request.mutable_worker());
  next.done = [done = std::move(call.done),
               response = std::move(response)](result<assignments> won) mutable {
    if (won) {
      for (v1::Assignment& each : *won) response.add_assignments()->Swap(&each);
    }
    done(std::move(response));
  };
  host.dispatcher.send(&dispatcher::claim, std::move(next));
}

/// The dispatcher knows of an attempt on another node only once this one has applied its start, and
/// until then would have it stopped. So the run's state has the last word.
result<v1::HeartbeatResponse> check_stops(const node& host, const std::string& team,
                                          const std::string& worker,
                                          v1::HeartbeatResponse response) {
  for (v1::AttemptId& attempt : std::exchange(*response.mutable_stop(), {})) {
    const run::state state = STET_TRY(
        host.views.state_of({attempt.team().empty() ? team : attempt.team(), attempt.run()}));
    const bool is_wanted = run::is_running(state, attempt) && !state.cancelling() &&
                           state.tasks[attempt.task()].attempt().worker() == worker;
    if (!is_wanted) response.add_stop()->Swap(&attempt);
  }
  return response;
}

}  // namespace

void engine::start_run(const stream::key& run, aggregates::command command,
                       std::optional<v1::Definition> definition, reply<answer> done,
                       survey workers) {
  const auto& start = *command.find<run::start>();
  const bool has_trees = start.base != empty_digest || start.files != empty_digest ||
                         !start.proposal.empty() || start.rework;
  in_flight::pass pass = in_flight_.enter();
  auto flow = definition || has_trees ? nullptr : workflows_.peek(run.team, start.definition);
  request_ptr job = make_request(std::move(command),
                                 with_first_claim(node_, node_.once_durable(std::move(done))));
  job->pass = std::move(pass);
  job->flow = std::move(flow);
  if (job->flow) {
    deliver_start(node_, run, std::move(job), workers);
    return;
  }
  pool_.post([&host = node_, run, job = std::move(job), definition = std::move(definition),
              workers = std::move(workers)]() mutable {
    auto prepared = prepare_start(host, run.team, *job->command.find<run::start>(), definition);
    if (!prepared) return job->done(prepared.failure());
    job->flow = *std::move(prepared);
    deliver_start(host, run, std::move(job), workers);
  });
}

void engine::amend(const stream::key& run, aggregates::command command, v1::Definition amendment,
                   reply<answer> done) {
  auto prepare = [&host = node_, run, command = std::move(command),
                  amendment = std::move(amendment)]() mutable -> result<aggregates::command> {
    STET_TRY(prepare_amendment(host, run, *command.find<run::amend>(), amendment));
    return std::move(command);
  };
  auto deliver = [this, run](aggregates::command ready, reply<answer> next) {
    change(run, std::move(ready), std::move(next));
  };
  node_.offload(then<aggregates::command>(in_flight_.holding(std::move(done)), std::move(deliver)),
                std::move(prepare));
}

void engine::change(const stream::key& key, aggregates::command command, reply<answer> done) {
  node_.deliver(key, make_request(std::move(command), node_.once_durable(std::move(done))));
}

void engine::watch(const stream::key& key, std::uint64_t after_sequence, std::uint32_t wait_ms,
                   reply<aggregates::any_state> done) {
  const auto has_moved = [after_sequence](const aggregates::any_state& now) {
    return now.run().ended() || now->head->sequence() > after_sequence;
  };
  await(key, has_moved, wait_ms, std::move(done));
}

void engine::await(const stream::key& key, std::function<bool(const aggregates::any_state&)> is_met,
                   std::uint32_t wait_ms, reply<aggregates::any_state> done) {
  if (wait_ms == 0) is_met = [](const aggregates::any_state& /*any*/) { return true; };
  watchers_.add(key, {std::move(is_met), end_of_wait(parts_.env.now(), wait_ms), std::move(done)});
  if (const auto recent = node_.views.recent(key)) {
    watchers_.tell(key, recent->state);
    return;
  }
  pool_.post([this, key] {
    const result<projections::stored_stream> found = node_.views.load(key);
    if (found && (found->state->exists() || key.kind != stream::kind::run)) {
      watchers_.tell(key, found->state);
    } else {
      watchers_.fail(key, found ? stream::no_such_stream(key.id) : found.failure());
    }
  });
}

void engine::watch_inbox(const std::string& seen, std::uint32_t wait_ms, reply<std::string> done) {
  inbox_notifier_.await(wait_ms == 0 ? "" : seen, end_of_wait(parts_.env.now(), wait_ms),
                        std::move(done));
}

void engine::find_workers(const std::string& team, reply<v1::WorkersResponse> done) const {
  node_.dispatcher.send(&dispatcher::find_workers, team, std::move(done));
}

void engine::find_unattended(const run::state& run, reply<std::vector<std::string>> done) const {
  node_.dispatcher.send(&dispatcher::find_unattended, run, std::move(done));
}

void engine::claim(claim_call call) const {
  call.done = node_.once_durable(std::move(call.done));
  node_.dispatcher.send(&dispatcher::claim, std::move(call));
}

void engine::complete(complete_call call) const {
  call.done = node_.once_durable(std::move(call.done));
  google::protobuf::RepeatedPtrField<v1::Result> results;
  results.Swap(call.request.mutable_results());
  const std::string team = call.team;
  const v1::Actor worker = stream::actor(v1::Actor::KIND_WORKER, call.request.worker().id());

  auto replies = gather<answer>(
      results.size(), [&host = node_, call = std::move(call)](const auto& answers) mutable {
        if (call.request.claim_slots() == 0) {
          call.done(describe(answers));
        } else {
          claim_next(host, std::move(call), describe(answers));
        }
      });
  auto next = replies.begin();
  for (v1::Result& each : results) {
    const stream::key run{each.attempt().team().empty() ? team : each.attempt().team(),
                          each.attempt().run()};
    each.mutable_attempt()->clear_team();
    aggregates::command command{run::finish{each.attempt()}, worker,
                                run::result_request_id(each.attempt())};
    request_ptr job = make_request(std::move(command), std::move(*next++));
    job->unexamined = std::make_unique<v1::Result>(std::move(each));
    node_.deliver(run, std::move(job));
  }
}

void engine::heartbeat(heartbeat_call call) const {
  call.done = [&host = node_, team = call.team, worker = call.request.worker().id(),
               done = std::move(call.done)](result<v1::HeartbeatResponse> early) mutable {
    // Waiting for the log also hurries it, which a heartbeat with no news has no cause to do.
    if (!early || early->stop().empty()) return done(std::move(early));
    host.once_confirmed(then<v1::HeartbeatResponse>(
        std::move(done), [&host, team, worker](const v1::HeartbeatResponse& news, auto next) {
          host.offload(std::move(next),
                       [=, &host] { return check_stops(host, team, worker, news); });
        }))(std::move(early));
  };
  node_.dispatcher.send(&dispatcher::heartbeat, std::move(call));
}

void engine::release(release_call call) const {
  // The dispatcher must know of every lease that the worker has.
  call.done = node_.once_durable(std::move(call.done));
  node_.read_barrier.once_current(
      [&host = node_, call = std::move(call)](const status& current) mutable {
        if (!current) return call.done(current);
        host.dispatcher.send(&dispatcher::release, std::move(call));
      });
}

void engine::fork(const stream::key& run, v1::ForkRequest request, aggregates::command command,
                  reply<answer> done) {
  auto plan = [&host = node_, run, request = std::move(request),
               anew = *command.find<run::start>()] { return plan_fork(host, run, request, anew); };
  auto carry_out = [this, run, command = std::move(command)](fork_plan planned,
                                                             reply<answer> next) mutable {
    command.what = std::move(planned.command);
    auto begin = [this, run, command = std::move(command)](const answer& /*inherited*/,
                                                           reply<answer> last) mutable {
      change(run, std::move(command), std::move(last));
    };
    if (planned.history) {
      planned.history->done = then<answer>(std::move(next), std::move(begin));
      node_.deliver(run, std::move(planned.history));
    } else {
      begin({}, std::move(next));
    }
  };
  node_.offload(then<fork_plan>(in_flight_.holding(std::move(done)), std::move(carry_out)),
                std::move(plan));
}

void engine::refresh_directory(reply<void> done) {
  read_barrier_.once_current([this, asked_at = team_directory::clock::now(),
                              done = std::move(done)](const status& current) mutable {
    if (current) teams_.confirm(asked_at);
    done(current);
  });
}

void engine::await_directories(reply<void> done) const {
  if (!teams_.shares_log()) return done({});
  timekeeper_.send_after(team_directory::lag, &timekeeper::pass_on, std::move(done));
}

void engine::sweep(const std::string& team, reply<v1::SweepResponse> done) {
  sweeper_.post(
      [&host = node_, team, done = std::move(done)]() mutable { done(actors::sweep(host, team)); });
}

void engine::migrate(const stream::key& key, v1::Blob history, reply<v1::MigrateResponse> done) {
  auto plan = [&host = node_, key, history = std::move(history)]() -> result<migration> {
    return plan_move(host, key, STET_TRY(host.content_of(key.team, history)));
  };
  auto go_on = [&host = node_, key](migration planned, reply<v1::MigrateResponse> next) {
    carry_out(host, key, std::move(planned), std::move(next));
  };
  node_.offload(then<migration>(in_flight_.holding(std::move(done)), std::move(go_on)),
                std::move(plan));
}

}  // namespace stet::actors
