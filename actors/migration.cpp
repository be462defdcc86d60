#include "actors/migration.hpp"

#include "actors/run_workflow.hpp"
#include "actors/stored_trees.hpp"
#include "base/text.hpp"
#include "projections/replay.hpp"

namespace stet::actors {
namespace {

std::uint64_t sequence_of(const projections::stored_run& run) { return run.state.head->sequence(); }

/// The hash of an event that this log has.
result<std::string> hash_at(const node& on, const run::key& run, std::uint64_t sequence) {
  std::string hash;
  STET_TRY(on.views.read_events(run, sequence - 1, [&](const events::stored_event& stored) {
    hash = stored.hash;
    return false;
  }));
  return hash;
}

/// The first of the updates that this log lacks.
result<std::size_t> find_news(const node& on, const run::key& run,
                              const std::vector<projections::update>& brought) {
  const projections::stored_run here = STET_TRY(on.views.load(run));
  if (!here.state.exists()) return 0;
  const projections::stored_run& last = brought.back().after;
  if (sequence_of(here) > sequence_of(last) &&
      STET_TRY(hash_at(on, run, sequence_of(last))) == last.tip) {
    return brought.size();
  }
  for (std::size_t at = 0; at < brought.size(); ++at) {
    if (brought[at].after.tip == here.tip) return at + 1;
  }
  return fail(errc::already_exists, "there is a run `", run.id,
              "` here already, with another history");
}

}  // namespace

result<std::vector<projections::update>> replay_commits(const run::key& run,
                                                        const projections::stored_run& before,
                                                        const std::vector<std::string>& commits) {
  std::vector<projections::update> updates;
  for (const std::string& commit : commits) {
    const std::vector<events::stored_event> stored = STET_TRY(events::unseal(commit));
    for (const events::stored_event& each : stored) {
      if (each.team() != run.team || each.event.stream() != run::stream_of(run.id) ||
          each.event.has_run_started() != (each.event.sequence() == 1)) {
        return invalid("event ", each.event.sequence(), " is no part of the run `", run.id, "`");
      }
    }
    updates.push_back(STET_TRY(projections::replay_commit(
        run, updates.empty() ? before : updates.back().after, commit, stored)));
  }
  return updates;
}

result<errand> plan_migration(const node& on, const run::key& run, const std::string& history) {
  v1::Record record;
  if (!record.ParseFromString(history) || record.commits().empty()) {
    return invalid("`history` must be an encoded Record with the run's commits");
  }
  std::vector<std::string> commits(record.commits().begin(), record.commits().end());
  v1::Commit taken_in;
  taken_in.set_team(run.team);
  for (std::string& each : commits) {
    // Encoded messages that are laid end to end read as one.
    if (STET_TRY(events::unseal(each)).front().team() != run.team)
      each += taken_in.SerializeAsString();
    if (each.size() > events::largest_record(on.bounds))
      return over_limit("a step of the run", "batch", on.bounds.batch);
  }
  const std::vector<projections::update> brought = STET_TRY(replay_commits(run, {}, commits));
  const auto first_new = static_cast<std::ptrdiff_t>(STET_TRY(find_news(on, run, brought)));

  const run::state& state = brought.back().after.state;
  errand job = make_errand({run::tick()}, {});
  job->flow = STET_TRY(workflow_of(on, run, state));
  if (!state.place->erased())
    STET_TRY(check_tree(on.artifacts, run.team, state.place->subject().digest()));
  job->history.assign(commits.begin() + first_new, commits.end());
  return job;
}

}  // namespace stet::actors
