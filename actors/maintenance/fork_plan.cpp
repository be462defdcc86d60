#include "actors/maintenance/fork_plan.hpp"

#include "actors/attempts/stored_trees.hpp"
#include "actors/engine/spending.hpp"
#include "actors/maintenance/migration.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/offline_stream.hpp"
#include "core/run/fork/fork.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"
#include "core/team/policy.hpp"
#include "core/workflow/limit_change.hpp"

namespace stet::actors {
namespace {

constexpr std::size_t commit_bytes = 64 * kib;

struct source_run {
  std::vector<v1::Event> events;
  std::vector<std::string> hashes;
};

result<source_run> read_source(const node& host, const stream::key& source,
                               std::uint64_t sequence) {
  const run::state state = STET_TRY(host.views.state_of(source));
  if (!state.exists() || state.head->inheriting()) return stream::no_such_stream(source.id);
  if (state.place->erased()) return stream::refusal_of_erased(source.id);
  if (sequence > state.head->sequence())
    return invalid("the run has only ", counted(state.head->sequence(), "event"), "; `stet log ",
                   source.id, "` shows them");
  source_run read;
  STET_TRY(host.views.read_events(source, 0, [&](events::stored_event& each) {
    read.events.push_back(std::move(each.event));
    read.hashes.push_back(std::move(each.hash));
    return true;
  }));
  return read;
}

/// Seals the events as a new chain, and gives that as an encoded Record.
result<std::string> seal_all(const std::vector<v1::Event>& events) {
  v1::Record record;
  std::string tip;
  for (auto next = events.begin(); next != events.end();) {
    std::vector<v1::Event> commit;
    for (std::size_t bytes = 0; next != events.end() && bytes < commit_bytes; ++next)
      bytes += commit.emplace_back(*next).ByteSizeLong();
    events::sealed_commit sealed = STET_TRY(events::seal(commit, tip));
    record.add_commits(std::move(sealed.bytes));
    tip = std::move(sealed.tip);
  }
  return record.SerializeAsString();
}

result<std::string> pin_with_limits(const node& host, const std::string& team,
                                    const std::string& digest, const v1::ForkRequest& request) {
  if (request.limits().empty()) return digest;
  const formats::workflow_ptr flow = STET_TRY(host.workflows.load(team, digest));
  v1::Definition definition = STET_TRY(host.workflows.fetch(team, digest));
  for (const std::string& each : request.limits()) {
    STET_TRY(workflow::read_limit_change(each, *flow));
    definition.add_limits(each);
  }
  return host.workflows.pin(team, definition);
}

}  // namespace

result<fork_plan> plan_fork(const node& host, const stream::key& run,
                            const v1::ForkRequest& request, run::start anew) {
  source_run source = STET_TRY(read_source(host, {run.team, request.source()}, request.at()));
  const std::size_t cut = run::cut_for_fork(source.events, request.at());
  fork_plan plan{.command = {.failures = run::failures_after(source.events, cut),
                             .doubts = run::doubts_after(source.events, cut)}};
  plan.command.point.set_run(request.source());
  plan.command.point.set_sequence(cut);
  plan.command.point.set_hash(hex(source.hashes[cut - 1]));

  source.events.resize(cut);
  aggregates::offline_stream trial(run, host.bounds, [&](const std::string& digest) {
    return host.artifacts.fetch(run.team, digest);
  });
  for (v1::Event& each : source.events)
    trial.apply(each = run::inherited(std::move(each), request.source(), run.id));
  const bool is_new = !request.definition().empty();
  anew.files = is_new ? tree_or_empty(request.files()) : trial.state().origin->files();
  STET_TRY(check_tree(host.artifacts, run.team, anew.files));
  anew.definition = STET_TRY(pin_with_limits(
      host, run.team, is_new ? request.definition() : trial.state().definition(), request));
  plan.command.flow = STET_TRY(is_new ? host.workflows.load(run.team, anew.definition)
                                      : host.workflows.load_stored(run.team, anew.definition));
  plan.command.anew = std::move(anew);

  // Its editor gives the first answer again, or says that the id is taken.
  if (const run::state there = STET_TRY(host.views.state_of(run));
      there.exists() && !there.head->inheriting())
    return plan;
  request_ptr history = STET_TRY(plan_migration(host, run, STET_TRY(seal_all(source.events))));
  // So that a fork which is refused leaves nothing behind.
  trial.go_by(history->flow);
  const team::settings settings = host.teams.of(run.team);
  const v1::Policy& policy = team::policy_in(settings);
  STET_TRY(team::check_workflow(policy, *plan.command.flow));
  STET_TRY(team::check_contract(policy, plan.command.flow->contract));
  STET_TRY(team::terms_under(policy, STET_TRY(spent_this_month(host, run.team))));
  const aggregates::command dry_run{plan.command, stream::actor(v1::Actor::KIND_USER)};
  STET_TRY(STET_TRY(trial.decide(dry_run, host.env.now())).verdict);
  if (!history->history.empty()) plan.history = std::move(history);
  return plan;
}

}  // namespace stet::actors
