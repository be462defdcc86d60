#include "actors/engine.hpp"

#include "actors/dispatcher.hpp"
#include "actors/examination.hpp"
#include "actors/gather.hpp"
#include "actors/partition.hpp"
#include "actors/timekeeper.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/decide.hpp"
#include "projections/replay.hpp"

namespace stet::actors {
namespace {

unsigned scheduler_threads() { return std::max(1U, std::thread::hardware_concurrency()); }
unsigned pool_threads() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

/// Fills in the definition's digest, and gives the workflow.
result<formats::workflow_ptr> prepare_start(const node& on, const std::string& team,
                                            run::start& asked,
                                            const std::optional<v1::Definition>& definition) {
  if (definition) asked.definition = STET_TRY(on.workflows.pin(team, *definition));
  subject::forest trees = stored_trees(on.artifacts, team);
  for (const std::string& root : {asked.base, asked.files}) {
    STET_TRY(
        check_stored(on.artifacts, team, STET_TRY(trees.diff(std::string(empty_digest), root))));
  }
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

}  // namespace

engine::engine(parts given)
    : parts_(std::move(given)),
      runtime_(scheduler_threads()),
      pool_(pool_threads()),
      workflows_(parts_.artifacts, parts_.bounds),
      journal_(*parts_.log, *parts_.views, parts_.bounds,
               {std::bind_front(&engine::on_committed, this),
                [this](const error& why) {
                  if (!closing_) parts_.on_broken(why);
                }}),
      node_{parts_.bounds,
            parts_.outside,
            parts_.log->layout(),
            *parts_.views,
            parts_.artifacts,
            workflows_,
            journal_,
            pool_,
            runtime_} {}

result<std::unique_ptr<engine>> engine::start(parts given) {
  std::unique_ptr<engine> made(new engine(std::move(given)));
  STET_TRY(made->take_over());
  return made;
}

status engine::take_over() {
  // These hold what no single run does, so a crash of one is a crash of the whole.
  const auto vital = [this] {
    auto on_crash = [this](const std::string& fault) {
      journal_.give_up(fail(errc::unavailable, "the engine is restarting after a fault: ", fault));
    };
    return runtime::supervision{on_crash, true};
  };
  for (std::uint32_t number = 0; number < node_.layout.partitions(); ++number) {
    const std::uint64_t epoch = STET_TRY(parts_.log->claim(number, "local"));
    STET_TRY(projections::catch_up(node_.views, *parts_.log, number));
    if (STET_TRY(node_.views.position(number)) != epoch + 1) {
      return fail(errc::data_loss, "the projections are ahead of the log");
    }
    journal_.own(number, epoch);
    node_.partitions.push_back(runtime_.spawn<partition>(vital(), node_, number));
  }
  std::vector<v1::LeaseRow> leases = STET_TRY(node_.views.leases());
  node_.dispatcher = runtime_.spawn<dispatcher>(vital(), node_, std::move(leases));
  timekeeper_ = runtime_.spawn<timekeeper>(vital(), node_);
  node_.dispatcher.send(&dispatcher::tick);
  timekeeper_.send(&timekeeper::expect, parts_.outside.now());
  return {};
}

engine::~engine() {
  // Each part is stopped before those that it calls, and all before any is destroyed.
  closing_ = true;
  runtime_.halt();
  journal_.give_up(fail(errc::unavailable, "the server is stopping or restarting; try again"));
  parts_.log->close();
  pool_.close();
  watchers_.clear();
  runtime_.end_all();
}

void engine::on_committed(const run::key& run, const run::state& before, const run::state& after) {
  watchers_.tell(run, after);
  const time_us due = run::wake_time(after);
  if (due != 0 && due != run::wake_time(before)) timekeeper_.send(&timekeeper::expect, due);
}

void engine::keep_house() {
  watchers_.expire(parts_.outside.now());
  if (const status flushed = node_.views.flush(); !flushed) journal_.give_up(flushed.failure());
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
  call.done = [&on = node_,
               done = std::move(call.done)](result<v1::HeartbeatResponse> early) mutable {
    // Waiting for the log also hurries it, which a heartbeat with no news has no cause to do.
    const bool has_news = early && !early->stop().empty();
    (has_news ? on.once_durable(std::move(done)) : std::move(done))(std::move(early));
  };
  node_.dispatcher.send(&dispatcher::heartbeat, std::move(call));
}

void engine::release(release_call call) const {
  call.done = node_.once_durable(std::move(call.done));
  node_.dispatcher.send(&dispatcher::release, std::move(call));
}

}  // namespace stet::actors
