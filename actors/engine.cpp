#include "actors/engine.hpp"

#include "actors/courier.hpp"
#include "actors/dispatcher.hpp"
#include "actors/examination.hpp"
#include "actors/follower.hpp"
#include "actors/gather.hpp"
#include "actors/migration.hpp"
#include "actors/partition.hpp"
#include "actors/timekeeper.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/decide.hpp"
#include "core/value/payload.hpp"
#include "os/await.hpp"

namespace stet::actors {
namespace {

constexpr auto probe_interval = std::chrono::seconds(1);

unsigned scheduler_threads() { return std::max(1U, std::thread::hardware_concurrency()); }
unsigned pool_threads() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

/// Fills in the definition's digest, and gives the workflow.
result<formats::workflow_ptr> prepare_start(const node& on, const std::string& team,
                                            run::start& asked,
                                            const std::optional<v1::Definition>& definition) {
  if (definition) asked.definition = STET_TRY(on.workflows.pin(team, *definition));
  STET_TRY(check_tree(on.artifacts, team, asked.base));
  STET_TRY(check_tree(on.artifacts, team, asked.files));
  return on.workflows.load(team, asked.definition);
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
  claim_call next{.team = std::move(call.team), .gone = std::move(call.gone)};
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
    const run::state state = STET_TRY(on.views.load({team, attempt.run()})).state;
    const bool is_wanted = run::is_running(state, attempt) && !state.cancelling() &&
                           state.tasks[attempt.task()].attempt().worker() == worker;
    if (!is_wanted) response.add_stop()->Swap(&attempt);
  }
  return response;
}

}  // namespace

engine::engine(parts given)
    : parts_(std::move(given)),
      runtime_(scheduler_threads()),
      pool_(pool_threads()),
      workflows_(parts_.artifacts, parts_.bounds),
      owned_(parts_.name, parts_.log.layout(), parts_.views, lent_),
      journal_(
          parts_.log, parts_.views, parts_.bounds, lent_,
          {std::bind_front(&engine::on_committed, this),
           std::bind_front(&engine::on_advanced, this), std::bind_front(&engine::on_broken, this)}),
      horizon_(parts_.log, lent_,
               [this](const result<events::offsets>& ends) {
                 ends ? journal_.notice(*ends) : journal_.give_up(ends.failure());
               }),
      node_{parts_.bounds, parts_.outside,   parts_.log.layout(),
            parts_.views,  parts_.artifacts, workflows_,
            owned_,        journal_,         horizon_,
            pool_,         runtime_} {}

result<std::unique_ptr<engine>> engine::start(parts given) {
  std::unique_ptr<engine> made(new engine(std::move(given)));
  STET_TRY(made->take_over());
  return made;
}

/// Catches up on every partition, not just its own, since the dispatcher needs them all.
result<projections::replay> engine::claim_and_catch_up() {
  std::vector<std::future<result<std::uint64_t>>> claims;
  claims.reserve(parts_.partitions.size());
  for (const std::uint32_t number : parts_.partitions) {
    claims.push_back(os::future_of<std::uint64_t>(
        [&](auto done) { parts_.log.claim(number, parts_.name, std::move(done)); }));
  }
  for (std::size_t at = 0; at < claims.size(); ++at)
    owned_.take(parts_.partitions[at], STET_TRY(claims[at].get()));

  auto replay = STET_TRY(projections::replay::open(parts_.views, parts_.log));
  STET_TRY(replay.catch_up(STET_TRY(projections::ends_for(parts_.views, parts_.log))));
  for (const std::uint32_t number : parts_.partitions) {
    const v1::Position at = parts_.views.position(number);
    if (at.next() <= owned_.epoch(number) || at.epoch() < owned_.epoch(number))
      return fail(errc::data_loss, "the projections are ahead of the log");
    if (at.next() != owned_.epoch(number) + 1) return events::claimed_by_another(number);
    journal_.own(number, at);
    replay.drop(number);
  }
  return replay;
}

status engine::take_over() {
  projections::replay replay = STET_TRY(claim_and_catch_up());
  std::vector<v1::LeaseRow> leases = STET_TRY(node_.views.leases());
  std::erase_if(leases,
                [&](const v1::LeaseRow& row) { return !owned_.dispatches_for(row.team()); });

  // These hold what no single run does, so a crash of one is a crash of the whole.
  const auto vital = [this] {
    auto on_crash = [this](const std::string& fault) {
      journal_.give_up(fail(errc::unavailable, "the engine is restarting after a fault: ", fault));
    };
    return runtime::supervision{on_crash, true};
  };
  for (std::uint32_t number = 0; number < node_.layout.partitions(); ++number) {
    horizon_.advance(number, node_.views.position(number).next());
    node_.partitions.push_back(owned_.has(number)
                                   ? runtime_.spawn<partition>(vital(), node_, number)
                                   : address<partition>());
  }
  node_.courier = runtime_.spawn<courier>(vital(), node_, parts_.peers);
  node_.dispatcher = runtime_.spawn<dispatcher>(vital(), node_, std::move(leases));
  timekeeper_ = runtime_.spawn<timekeeper>(vital(), node_);
  node_.dispatcher.send(&dispatcher::tick);
  timekeeper_.send(&timekeeper::expect, parts_.outside.now());
  if (!owned_.has_all()) {
    follower_ = std::make_unique<follower>(node_, std::move(replay),
                                           std::bind_front(&engine::on_committed, this));
  }
  return {};
}

void engine::halt(const error& why) {
  closing_ = true;
  runtime_.halt();
  journal_.give_up(why);
  follower_.reset();
  lent_.wait();
  watchers_.clear();
}

engine::~engine() {
  // Each part is stopped before those that it calls, and all before any is destroyed.
  halt(fail(errc::unavailable, "the server is stopping or restarting; try again"));
  pool_.close();
  watchers_.clear();
  runtime_.end_all();
}

void engine::on_committed(const projections::update& made) {
  watchers_.tell(made.run, made.after.state);
  const time_us due = run::wake_time(made.after.state);
  if (due != 0 && due != run::wake_time(made.before) && owned_.has(owned_.partition_of(made.run))) {
    timekeeper_.send(&timekeeper::expect, due);
  }
}

void engine::on_advanced(const projections::positions& reached) {
  for (const auto& [partition, at] : reached) horizon_.advance(partition, at.next());
  horizon_.release();
}

void engine::on_broken(const error& why) {
  owned_.close_routes(as_passing(why));
  horizon_.close(why);
  if (!closing_) parts_.on_broken(why);
}

void engine::keep_house() {
  watchers_.expire(parts_.outside.now());
  horizon_.release();
  if (const status flushed = node_.views.flush(); !flushed) journal_.give_up(flushed.failure());

  // An idle node would not learn otherwise that it has been replaced, or has lost the log.
  const auto now = std::chrono::steady_clock::now();
  if (now < next_probe_ || probing_.exchange(true)) return;
  next_probe_ = now + probe_interval;
  horizon_.once_current([this](const status& current) {
    probing_ = false;
    if (!current) journal_.give_up(current.failure());
  });
}

void engine::start_run(const run::key& run, run::command asked,
                       std::optional<v1::Definition> definition, reply<answer> done) {
  const auto& start = std::get<run::start>(asked.what);
  const bool has_trees = start.base != empty_digest || start.files != empty_digest;
  auto flow = definition || has_trees ? nullptr : workflows_.peek(run.team, start.definition);
  errand job = make_errand(std::move(asked), node_.once_durable(std::move(done)));
  job->flow = std::move(flow);
  if (job->flow) {
    node_.deliver(run, std::move(job));
    return;
  }
  pool_.post(
      [&on = node_, run, job = std::move(job), definition = std::move(definition)]() mutable {
        auto prepared =
            prepare_start(on, run.team, std::get<run::start>(job->command.what), definition);
        if (!prepared) {
          job->done(prepared.failure());
          return;
        }
        job->flow = *std::move(prepared);
        on.deliver(run, std::move(job));
      });
}

void engine::change(const run::key& run, run::command asked, reply<answer> done) {
  node_.deliver(run, make_errand(std::move(asked), node_.once_durable(std::move(done))));
}

void engine::watch(const run::key& run, std::uint64_t after, std::uint32_t wait_ms,
                   reply<run::state> done) {
  const time_us until = end_of_wait(parts_.outside.now(), wait_ms);
  watchers_.add(run, {wait_ms == 0 ? 0 : after, until, std::move(done)});
  if (const auto recent = node_.views.recent(run)) {
    watchers_.tell(run, recent->state);
    return;
  }
  pool_.post([this, run] {
    const result<projections::stored_run> found = node_.views.load(run);
    if (found && found->state.exists()) {
      watchers_.tell(run, found->state);
    } else {
      watchers_.fail(run, found ? run::no_such_run(run.id) : found.failure());
    }
  });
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
  const v1::Actor worker = run::actor(v1::Actor::KIND_WORKER, call.request.worker().id());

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
    const run::key run{team, each.attempt().run()};
    run::command asked{run::finish{each.attempt()}, worker, run::result_request_id(each.attempt())};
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

void engine::migrate(const run::key& run, v1::Blob history, reply<std::uint64_t> done) {
  auto plan = [&on = node_, run, history = std::move(history)]() -> result<errand> {
    return plan_migration(on, run,
                          history.has_artifact()
                              ? STET_TRY(on.artifacts.fetch(run.team, history.artifact().digest()))
                              : std::string(bytes_of(history)));
  };
  auto append = [&on = node_, run](errand job, reply<std::uint64_t> next) {
    if (job->history.empty()) {
      next(0U);
      return;
    }
    job->done = on.once_durable(then<answer>(
        std::move(next), [](const answer& given, auto last) { last(given.events_added); }));
    on.deliver(run, std::move(job));
  };
  node_.offload(then<errand>(std::move(done), std::move(append)), std::move(plan));
}

}  // namespace stet::actors
