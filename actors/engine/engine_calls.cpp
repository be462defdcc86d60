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

namespace stet::actors {
namespace {

/// Fills in the definition's digest, and gives the workflow.
result<formats::workflow_ptr> prepare_start(const node& on, const std::string& team,
                                            run::start& asked,
                                            const std::optional<v1::Definition>& definition) {
  if (definition) asked.definition = STET_TRY(on.workflows.pin(team, *definition));
  STET_TRY(check_tree(on.artifacts, team, asked.base));
  STET_TRY(check_tree(on.artifacts, team, asked.files));
  formats::workflow_ptr flow = STET_TRY(on.workflows.load(team, asked.definition));
  for (const v1::HiddenFolder& each : std::views::values(flow->hidden)) {
    if (!each.tree().empty()) STET_TRY(check_tree(on.artifacts, team, each.tree()));
  }
  return flow;
}

/// Only a workflow that requires something of the team's workers waits to hear of them.
void deliver_start(const node& on, const stream::key& run, errand job,
                   const engine::survey& workers) {
  const bool own_worker = job->command.find<run::start>()->own_worker;
  const auto needs_them = [&](const workflow::task* each) {
    return !each->settings.capabilities.empty() && (!own_worker || each->role->external);
  };
  if (!workers || std::ranges::none_of(job->flow->all_tasks(), needs_them)) {
    on.deliver(run, std::move(job));
    return;
  }
  workers([&on, run, job = std::move(job)](const result<v1::WorkersResponse>& found) mutable {
    if (!found) {
      job->done(found.failure());
      return;
    }
    auto& start = *job->command.find<run::start>();
    start.workers.assign(found->workers().begin(), found->workers().end());
    start.workers_incomplete = found->incomplete();
    on.deliver(run, std::move(job));
  });
}

/// Gives a worker that waits the moment it needs to claim a new run's task in the same sync.
reply<answer> with_first_claim(const node& on, reply<answer> done) {
  return then<answer>(std::move(done), [&on](answer started, reply<answer> next) {
    on.dispatcher.send(&dispatcher::linger,
                       reply<void>([started = std::move(started), next = std::move(next)](
                                       const status&) mutable { next(std::move(started)); }));
  });
}

status prepare_amendment(const node& on, const stream::key& run, run::amend& asked,
                         const v1::Definition& amendment) {
  const run::state state = STET_TRY(on.views.state_of(run));
  if (!state.exists()) return stream::no_such_stream(run.id);
  v1::Definition first;
  first.ParseFromString(STET_TRY(on.artifacts.fetch(run.team, state.origin->definition())));
  asked.definition = STET_TRY(on.workflows.pin(
      run.team, STET_TRY(formats::amend(std::move(first), amendment.files(), on.bounds))));
  asked.flow = STET_TRY(on.workflows.load(run.team, asked.definition));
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
void claim_next(const node& on, complete_call call, v1::CompleteResponse response) {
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
  on.dispatcher.send(&dispatcher::claim, std::move(next));
}

/// The dispatcher knows of an attempt on another node only once this one has applied its start, and
/// until then would have it stopped. So the run's state has the last word.
result<v1::HeartbeatResponse> check_stops(const node& on, const std::string& team,
                                          const std::string& worker,
                                          v1::HeartbeatResponse response) {
  for (v1::AttemptId& attempt : std::exchange(*response.mutable_stop(), {})) {
    const run::state state = STET_TRY(
        on.views.state_of({attempt.team().empty() ? team : attempt.team(), attempt.run()}));
    const bool is_wanted = run::is_running(state, attempt) && !state.cancelling() &&
                           state.tasks[attempt.task()].attempt().worker() == worker;
    if (!is_wanted) response.add_stop()->Swap(&attempt);
  }
  return response;
}

}  // namespace

void engine::start_run(const stream::key& run, aggregates::command asked,
                       std::optional<v1::Definition> definition, reply<answer> done,
                       survey workers) {
  const auto& start = *asked.find<run::start>();
  const bool has_trees = start.base != empty_digest || start.files != empty_digest;
  in_flight::pass pass = in_flight_.enter();
  auto flow = definition || has_trees ? nullptr : workflows_.peek(run.team, start.definition);
  errand job =
      make_errand(std::move(asked), with_first_claim(node_, node_.once_durable(std::move(done))));
  job->pass = std::move(pass);
  job->flow = std::move(flow);
  if (job->flow) {
    deliver_start(node_, run, std::move(job), workers);
    return;
  }
  pool_.post([&on = node_, run, job = std::move(job), definition = std::move(definition),
              workers = std::move(workers)]() mutable {
    auto prepared = prepare_start(on, run.team, *job->command.find<run::start>(), definition);
    if (!prepared) {
      job->done(prepared.failure());
      return;
    }
    job->flow = *std::move(prepared);
    deliver_start(on, run, std::move(job), workers);
  });
}

void engine::amend(const stream::key& run, aggregates::command asked, v1::Definition amendment,
                   reply<answer> done) {
  auto prepare = [&on = node_, run, asked = std::move(asked),
                  amendment = std::move(amendment)]() mutable -> result<aggregates::command> {
    STET_TRY(prepare_amendment(on, run, *asked.find<run::amend>(), amendment));
    return std::move(asked);
  };
  auto deliver = [this, run](aggregates::command ready, reply<answer> next) {
    change(run, std::move(ready), std::move(next));
  };
  node_.offload(then<aggregates::command>(in_flight_.holding(std::move(done)), std::move(deliver)),
                std::move(prepare));
}

void engine::change(const stream::key& run, aggregates::command asked, reply<answer> done) {
  node_.deliver(run, make_errand(std::move(asked), node_.once_durable(std::move(done))));
}

void engine::watch(const stream::key& run, std::uint64_t after, std::uint32_t wait_ms,
                   reply<aggregates::any_state> done) {
  const auto has_moved = [after](const aggregates::any_state& now) {
    return now.run().ended() || now->head->sequence() > after;
  };
  await(run, has_moved, wait_ms, std::move(done));
}

void engine::await(const stream::key& run, std::function<bool(const aggregates::any_state&)> is_met,
                   std::uint32_t wait_ms, reply<aggregates::any_state> done) {
  if (wait_ms == 0) is_met = [](const aggregates::any_state& /*any*/) { return true; };
  watchers_.add(run,
                {std::move(is_met), end_of_wait(parts_.outside.now(), wait_ms), std::move(done)});
  if (const auto recent = node_.views.recent(run)) {
    watchers_.tell(run, recent->state);
    return;
  }
  pool_.post([this, run] {
    const result<projections::stored_stream> found = node_.views.load(run);
    if (found && (found->state->exists() || run.kind != stream::kind::run)) {
      watchers_.tell(run, found->state);
    } else {
      watchers_.fail(run, found ? stream::no_such_stream(run.id) : found.failure());
    }
  });
}

void engine::watch_inbox(const std::string& seen, std::uint32_t wait_ms, reply<std::string> done) {
  inbox_bell_.await(wait_ms == 0 ? "" : seen, end_of_wait(parts_.outside.now(), wait_ms),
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

  auto replies = gather<answer>(results.size(),
                                [&on = node_, call = std::move(call)](const auto& answers) mutable {
                                  if (call.request.claim_slots() == 0) {
                                    call.done(describe(answers));
                                  } else {
                                    claim_next(on, std::move(call), describe(answers));
                                  }
                                });
  auto next = replies.begin();
  for (v1::Result& each : results) {
    const stream::key run{each.attempt().team().empty() ? team : each.attempt().team(),
                          each.attempt().run()};
    each.mutable_attempt()->clear_team();
    aggregates::command asked{run::finish{each.attempt()}, worker,
                              run::result_request_id(each.attempt())};
    errand job = make_errand(std::move(asked), std::move(*next++));
    job->unexamined = std::make_unique<v1::Result>(std::move(each));
    node_.deliver(run, std::move(job));
  }
}

void engine::heartbeat(heartbeat_call call) const {
  call.done = [&on = node_, team = call.team, worker = call.request.worker().id(),
               done = std::move(call.done)](result<v1::HeartbeatResponse> early) mutable {
    // Waiting for the log also hurries it, which a heartbeat with no news has no cause to do.
    if (!early || early->stop().empty()) {
      done(std::move(early));
      return;
    }
    on.once_confirmed(then<v1::HeartbeatResponse>(
        std::move(done), [&on, team, worker](const v1::HeartbeatResponse& news, auto next) {
          on.offload(std::move(next), [=, &on] { return check_stops(on, team, worker, news); });
        }))(std::move(early));
  };
  node_.dispatcher.send(&dispatcher::heartbeat, std::move(call));
}

void engine::release(release_call call) const {
  // The dispatcher must know of every lease that the worker has.
  call.done = node_.once_durable(std::move(call.done));
  node_.horizon.once_current([&on = node_, call = std::move(call)](const status& current) mutable {
    current ? on.dispatcher.send(&dispatcher::release, std::move(call)) : call.done(current);
  });
}

void engine::fork(const stream::key& run, v1::ForkRequest request, aggregates::command asked,
                  reply<answer> done) {
  auto plan = [&on = node_, run, request = std::move(request), anew = *asked.find<run::start>()] {
    return plan_fork(on, run, request, anew);
  };
  auto carry_out = [this, run, asked = std::move(asked)](fork_plan planned,
                                                         reply<answer> next) mutable {
    asked.what = std::move(planned.command);
    auto begin = [this, run, asked = std::move(asked)](const answer& /*inherited*/,
                                                       reply<answer> last) mutable {
      change(run, std::move(asked), std::move(last));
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
  horizon_.once_current([this, asked = directory::clock::now(),
                         done = std::move(done)](const status& current) mutable {
    if (current) teams_.confirm(asked);
    done(current);
  });
}

void engine::await_directories(reply<void> done) const {
  teams_.shares_log()
      ? timekeeper_.send_after(directory::lag, &timekeeper::pass_on, std::move(done))
      : done({});
}

void engine::sweep(const std::string& team, reply<v1::SweepResponse> done) {
  sweeper_.post(
      [&on = node_, team, done = std::move(done)]() mutable { done(actors::sweep(on, team)); });
}

void engine::migrate(const stream::key& run, v1::Blob history, reply<v1::MigrateResponse> done) {
  auto plan = [&on = node_, run, history = std::move(history)]() -> result<migration> {
    return plan_move(on, run, STET_TRY(on.content_of(run.team, history)));
  };
  auto go_on = [&on = node_, run](migration planned, reply<v1::MigrateResponse> next) {
    carry_out(on, run, std::move(planned), std::move(next));
  };
  node_.offload(then<migration>(in_flight_.holding(std::move(done)), std::move(go_on)),
                std::move(plan));
}

}  // namespace stet::actors
