#include "actors/maintenance/erasure.hpp"

#include <set>

#include "actors/maintenance/sweep.hpp"
#include "base/text.hpp"
#include "os/await.hpp"
#include "os/system.hpp"

namespace stet::actors {

bool is_erasable(const v1::ListedRow& run, time_us ended_before) {
  return run.ended_us() != 0 && run.ended_us() < ended_before && !run.erased() && !run.pinned();
}

duration retention_under(const team::settings& team, const limits& bounds) {
  const auto or_for_ever = [](duration kept) {
    return kept == duration() ? duration::max() : kept;
  };
  return std::min(or_for_ever(bounds.retention),
                  or_for_ever(std::chrono::milliseconds(team::policy_in(team).retention_ms())));
}

namespace {

status erase(const node& host, const stream::key& run, const std::string& reason) {
  return os::await<void>(
      [&](reply<void> done) { host.tell(run, run::erase{reason}, std::move(done)); });
}

result<std::size_t> retire_runs_of(const node& host, const std::string& team) {
  const duration kept = retention_under(host.teams.of(team), host.bounds);
  if (kept == duration::max()) return 0U;
  const time_us before = later(host.env.now(), -kept);
  const std::string reason =
      cat("it ended more than ", format_duration(kept), " ago (`retention`)");
  std::vector<stream::key> due;
  STET_TRY(host.views.scan_runs(team, "", [&](const projections::listed_run& each) {
    if (is_erasable(each.row, before) && host.owned.has(host.owned.partition_of({team, each.id})))
      due.push_back({team, each.id});
    return true;
  }));
  std::size_t erased = 0;
  for (const stream::key& each : due) {
    // A child is evidence for those above it, for as long as they are kept.
    const run::state root =
        STET_TRY(host.views.state_of({team, std::string(run::root_of(each.id))}));
    if (root.exists() &&
        (!root.ended() || root.place->ended_us() >= before || root.place->pinned_us() != 0))
      continue;
    STET_TRY(erase(host, each, reason));
    ++erased;
  }
  return erased;
}

status tend_store_of(const node& host, const std::string& team, time_us erased_before) {
  const std::size_t erased = STET_TRY(retire_runs_of(host, team));
  if (erased == 0 && !STET_TRY(is_sweep_due(host, team, erased_before))) return {};
  const std::uint64_t removed = STET_TRY(sweep(host, team)).removed();
  if (erased > 0) {
    os::log(cat("`retention` erased ", counted(erased, "run"), ", and removed ",
                counted(removed, "artifact")));
  } else if (removed > 0) {
    os::log(cat("removed ", counted(removed, "artifact"), " that no kept run names"));
  }
  return {};
}

}  // namespace

status finish_erasures(const node& host, const std::string& team) {
  std::set<std::string, std::less<>> unfinished;
  for (const auto& [run, each] : STET_TRY(host.views.erasures(team))) {
    if (each.with_descendants && !each.is_swept) unfinished.insert(run);
  }
  if (unfinished.empty()) return {};
  std::vector<stream::key> due;
  STET_TRY(host.views.scan_runs(team, "", [&](const projections::listed_run& each) {
    for (std::string_view above = each.id;
         is_erasable(each.row, INT64_MAX) && above != run::root_of(above);) {
      above = run::parent_of(above);
      if (unfinished.contains(above)) due.push_back({team, each.id});
    }
    return true;
  }));
  for (const stream::key& each : due) STET_TRY(erase(host, each, "a run above it was erased"));
  return {};
}

status tend_store(const node& host, time_us erased_before) {
  std::set<std::string> teams;
  for (std::string& each : STET_TRY(host.views.teams())) teams.insert(std::move(each));
  for (const auto& entry : host.teams.all()) teams.insert(entry.first);
  // One team's fault must not keep the others' runs.
  status first_fault;
  for (const std::string& team : teams) {
    status done = tend_store_of(host, team, erased_before);
    if (first_fault) first_fault = std::move(done);
  }
  return first_fault;
}

}  // namespace stet::actors
