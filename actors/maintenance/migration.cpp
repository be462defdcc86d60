#include "actors/maintenance/migration.hpp"

#include "actors/attempts/stored_trees.hpp"
#include "actors/maintenance/stream_merge.hpp"
#include "actors/streams/run_workflow.hpp"
#include "base/text.hpp"
#include "core/stream/artifact_references.hpp"
#include "projections/replay.hpp"

namespace stet::actors {
namespace {

std::uint64_t sequence_of(const projections::stored_stream& stored) {
  return stored.state->head->sequence();
}

/// The hash of an event that this log has.
result<std::string> hash_at(const node& host, const stream::key& key, std::uint64_t sequence) {
  std::string hash;
  STET_TRY(host.views.read_events(key, sequence - 1, [&](const events::stored_event& stored) {
    hash = stored.hash;
    return false;
  }));
  return hash;
}

/// The first of the updates that this log lacks.
result<std::size_t> find_news(const node& host, const stream::key& key,
                              const std::vector<projections::update>& brought) {
  const projections::stored_stream here = STET_TRY(host.views.load(key));
  if (!here.state->exists()) return 0;
  const projections::stored_stream& last = brought.back().after;
  if (sequence_of(here) > sequence_of(last) &&
      STET_TRY(hash_at(host, key, sequence_of(last))) == last.tip) {
    return brought.size();
  }
  for (std::size_t at = 0; at < brought.size(); ++at) {
    if (brought[at].after.tip == here.tip) return at + 1;
  }
  return fail(errc::already_exists, "there is ", stream::is_run(key.id) ? "a run" : "an agent",
              " `", key.id, "` here already, with another history");
}

result<std::vector<projections::update>> read_history(const node& host, const stream::key& key,
                                                      const std::string& history) {
  v1::Record record;
  if (!record.ParseFromString(history) || record.commits().empty()) {
    return invalid("`history` must be an encoded Record with the run's commits");
  }
  std::vector<std::string> commits(record.commits().begin(), record.commits().end());
  v1::Commit taken_in;
  taken_in.set_team(key.team);
  for (std::string& each : commits) {
    // Encoded messages that are laid end to end read as one.
    if (STET_TRY(events::unseal(each)).front().team() != key.team)
      each += taken_in.SerializeAsString();
    if (each.size() > events::largest_record(host.bounds))
      return over_limit("a step of the run", "batch", host.bounds.batch);
  }
  return replay_commits(key, {aggregates::any_state::empty(key.kind)}, commits);
}

result<request_ptr> plan_append(const node& host, const stream::key& key,
                                const std::vector<projections::update>& brought) {
  const auto first_new = static_cast<std::ptrdiff_t>(STET_TRY(find_news(host, key, brought)));

  const run::state& state = brought.back().after.state.run();
  request_ptr job = make_request({}, {});
  job->flow = STET_TRY(workflow_of(host, key.team, state));
  if (state.exists() && !state.place->erased())
    STET_TRY(check_tree(host.artifacts, key.team, state.place->subject().digest()));
  for (const projections::update& each : std::views::drop(brought, first_new))
    job->history.push_back(each.commit);
  return job;
}

/// A sweep may have taken one since it was uploaded.
status check_artifacts(const node& host, const stream::key& key,
                       const std::vector<projections::update>& brought) {
  stream::artifact_closure named(
      [&](const std::string& digest) { return host.artifacts.fetch(key.team, digest); });
  const bool is_erased = brought.back().after.state.run().place->erased();
  for (const projections::update& commit : brought) {
    for (const events::stored_event& each : STET_TRY(events::unseal(commit.commit)))
      STET_TRY(is_erased ? named.add_workflow(each.event) : named.add(each.event));
  }
  const std::vector<std::string> digests = named.take_new();
  return host.artifacts.for_each(digests.size(), [&](std::size_t index) -> status {
    STET_TRY(host.artifacts.size(key.team, digests[index]));
    return {};
  });
}

/// One at a time, in their order. Those that are here already add nothing.
void merge_from(const node& host, const stream::key& key, migration planned,
                reply<v1::MigrateResponse> done) {
  if (planned.merged.empty())
    return host.once_durable(std::move(done))(std::move(planned.response));
  aggregates::command next = std::move(planned.merged.front());
  planned.merged.pop_front();
  auto go_on = [&host, key, planned = std::move(planned)](const answer& outcome,
                                                          reply<v1::MigrateResponse> last) mutable {
    if (outcome.sequence > planned.sequence_before)
      planned.response.set_events_added(planned.response.events_added() + 1);
    merge_from(host, key, std::move(planned), std::move(last));
  };
  host.deliver(key, make_request(std::move(next), then<answer>(std::move(done), std::move(go_on))));
}

}  // namespace

result<std::vector<projections::update>> replay_commits(const stream::key& key,
                                                        const projections::stored_stream& before,
                                                        const std::vector<std::string>& commits) {
  std::vector<projections::update> updates;
  for (const std::string& commit : commits) {
    const std::vector<events::stored_event> stored = STET_TRY(events::unseal(commit));
    for (const events::stored_event& each : stored) {
      if (each.team() != key.team || each.event.stream() != stream::name_in_log(key.id) ||
          each.event.has_run_started() != (each.event.sequence() == 1 && stream::is_run(key.id))) {
        return invalid("event ", each.event.sequence(), " is no part of the run `", key.id, "`");
      }
    }
    updates.push_back(STET_TRY(projections::replay_commit(
        key, updates.empty() ? before : updates.back().after, commit, stored)));
  }
  return updates;
}

result<request_ptr> plan_migration(const node& host, const stream::key& key,
                                   const std::string& history) {
  return plan_append(host, key, STET_TRY(read_history(host, key, history)));
}

result<migration> plan_move(const node& host, const stream::key& key, const std::string& history) {
  const std::vector<projections::update> brought = STET_TRY(read_history(host, key, history));
  result<request_ptr> whole = plan_append(host, key, brought);
  if (!whole && (whole.failure().code != errc::already_exists || !aggregates::is_merged(key.id)))
    return whole.failure();
  if (whole && (*whole)->history.empty()) return migration();
  STET_TRY(check_artifacts(host, key, brought));
  return whole ? migration{.whole = *std::move(whole)} : plan_merge(host, key, brought);
}

void carry_out(const node& host, const stream::key& key, migration planned,
               reply<v1::MigrateResponse> done) {
  if (!planned.whole) return merge_from(host, key, std::move(planned), std::move(done));
  planned.whole->done =
      host.once_durable(then<answer>(std::move(done), [](const answer& outcome, auto last) {
        v1::MigrateResponse response;
        response.set_events_added(outcome.events_added);
        last(std::move(response));
      }));
  host.deliver(key, std::move(planned.whole));
}

}  // namespace stet::actors
