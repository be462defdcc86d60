#include "actors/erasure.hpp"

#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "core/run/holdings.hpp"
#include "os/await.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

/// From the check that a result's artifacts are stored to the event that names them.
constexpr duration time_to_commit = std::chrono::seconds(1);
constexpr duration look_interval = std::chrono::milliseconds(5);

/// What a team's streams name, as far as they have been read.
class census {
 public:
  census(const node& on, const std::string& team, const run::holdings::fetcher& fetch)
      : given_up(fetch), kept(fetch), workflows(fetch), node_(on), team_(team) {}

  run::holdings given_up;
  run::holdings kept;
  /// Those of erased runs, which stay.
  run::holdings workflows;

  /// Reads what is new. Once a run has ended it names no more, but for mail that is on its way.
  status catch_up() {
    STET_TRY(os::await<void>(
        [&](reply<void> done) { node_.once_confirmed(std::move(done))(status()); }));
    std::vector<std::pair<std::string, bool>> streams;
    STET_TRY(node_.views.scan_runs(team_, "", [&](const projections::listed_run& each) {
      if (!ended_.contains(each.id)) streams.emplace_back(each.id, each.row.erased());
      if (each.row.ended_us() != 0) ended_.insert(each.id);
      return true;
    }));
    for (const std::string& id : STET_TRY(node_.views.agents(team_, "", SIZE_MAX)).entries) {
      if (!run::is_run_id(id)) streams.emplace_back(id, false);
    }
    const std::string mailbox = operations::stream_for(operations::operator_address);
    const std::string_view operators = mailbox;
    for (const std::string_view id :
         {run::idea_queue, run::track_record, run::team_stream, operators})
      streams.emplace_back(id, false);
    for (const auto& [id, is_erased] : streams) STET_TRY(read(id, is_erased));
    return {};
  }

 private:
  /// What is gone, or damaged, has nothing under it to keep or remove.
  static status tolerated(status read) {
    return read || read.failure().code == errc::unavailable ? std::move(read) : status();
  }

  status read(const std::string& id, bool is_erased) {
    status fault;
    std::uint64_t& seen = read_to_[id];
    STET_TRY(node_.views.read_events({team_, id}, seen, [&](const events::stored_event& each) {
      seen = each.event.sequence();
      fault = tolerated(is_erased ? workflows.add_workflow(each.event) : kept.add(each.event));
      if (fault && is_erased) fault = tolerated(given_up.add(each.event));
      return static_cast<bool>(fault);
    }));
    return fault;
  }

  const node& node_;
  const std::string& team_;
  std::unordered_map<std::string, std::uint64_t> read_to_;
  std::unordered_set<std::string> ended_;
};

/// Artifacts that are out of the store, and can still be put back.
class holding_area {
 public:
  holding_area(events::artifact_store& store, const std::string& team)
      : store_(store), team_(team), folder_(store.incoming() / ("withdrawn-" + team)) {}

  /// Puts back what a sweep that was killed has left.
  status occupy() {
    lock_ = STET_TRY(os::try_lock(folder_.native() + ".lock"));
    if (!lock_) return fail(errc::unavailable, "another sweep is under way; try again shortly");
    STET_TRY(os::make_folders(folder_));
    for (const std::string& name : STET_TRY(os::list_folder(folder_))) {
      const result<v1::Artifact> left = os::digest_file(folder_ / name);
      if (left && left->digest() == name) STET_TRY(store_.take_file(team_, name, folder_ / name));
    }
    STET_TRY(destroy());
    return os::make_folders(folder_);
  }

  status destroy() const { return os::remove_tree(folder_); }

  status withdraw(const std::string& digest) {
    const result<std::uint64_t> size = store_.size(team_, digest);
    const status taken = size ? store_.withdraw(team_, digest, folder_ / digest) : size.failure();
    if (taken) held_[digest] = *size;
    return taken || taken.failure().code == errc::not_found ? status() : taken;
  }

  template <class Test>
  status put_back(Test is_wanted) {
    for (const auto& [digest, size] : std::map(held_)) {
      if (!is_wanted(digest)) continue;
      STET_TRY(store_.take_file(team_, digest, folder_ / digest));
      held_.erase(digest);
    }
    return {};
  }

  result<std::string> read(const std::string& digest) const {
    return held_.contains(digest) ? os::read_file(folder_ / digest) : store_.fetch(team_, digest);
  }

  const std::map<std::string, std::uint64_t>& held() const { return held_; }

 private:
  events::artifact_store& store_;
  const std::string& team_;
  const fs::path folder_;
  std::optional<os::descriptor> lock_;
  std::map<std::string, std::uint64_t> held_;
};

}  // namespace

// A run may come to name an artifact while the sweep is under way. So they are first taken out,
// which makes any new claim to one fail, and those that were claimed before that are then put back.
result<v1::SweepResponse> sweep(const node& on, const std::string& team) {
  holding_area area(on.artifacts, team);
  STET_TRY(area.occupy());
  census named(on, team, [&](const std::string& digest) { return area.read(digest); });
  STET_TRY(named.catch_up());
  v1::SweepResponse swept;
  const auto is_wanted = [&](const std::string& digest) {
    return named.kept.has(digest) || named.workflows.has(digest);
  };
  const status settled = [&]() -> status {
    // The first reading may have taken long.
    STET_TRY(named.catch_up());
    for (const std::string& digest : named.given_up.take_new()) {
      if (named.workflows.has(digest)) continue;
      if (named.kept.has(digest)) swept.set_shared(swept.shared() + 1);
      if (!named.kept.has(digest)) STET_TRY(area.withdraw(digest));
    }
    const auto sure_at = std::chrono::steady_clock::now() + time_to_commit;
    for (bool is_last = false; !is_last && !area.held().empty();
         std::this_thread::sleep_for(look_interval)) {
      is_last = std::chrono::steady_clock::now() >= sure_at;
      STET_TRY(named.catch_up());
      STET_TRY(area.put_back(is_wanted));
    }
    return {};
  }();
  STET_TRY(area.put_back([&](const std::string& /*any*/) { return !settled; }));
  STET_TRY(area.destroy());
  STET_TRY(status(settled));
  swept.set_removed(area.held().size());
  for (const std::uint64_t size : std::views::values(area.held()))
    swept.set_removed_bytes(swept.removed_bytes() + size);
  return swept;
}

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

status retire_runs_of(const node& on, const std::string& team, bool owes_sweep) {
  const duration kept = retention_under(on.teams.of(team), on.bounds);
  if (kept == duration::max()) return {};
  const time_us before = later(on.outside.now(), -kept);
  const std::string reason =
      cat("it ended more than ", format_duration(kept), " ago (`retention`)");
  std::vector<run::key> due;
  STET_TRY(on.views.scan_runs(team, "", [&](const projections::listed_run& each) {
    if (is_erasable(each.row, before) && on.owned.has(on.owned.partition_of({team, each.id})))
      due.push_back({team, each.id});
    return true;
  }));
  std::size_t erased = 0;
  for (const run::key& each : due) {
    // A child is evidence for those above it, for as long as they are kept.
    const run::state root =
        STET_TRY(on.views.load({team, std::string(run::root_of(each.id))})).state;
    if (root.exists() &&
        (!root.ended() || root.place->ended_us() >= before || root.place->pinned_us() != 0))
      continue;
    STET_TRY(os::await<void>(
        [&](reply<void> done) { on.tell(each, run::erase{reason}, std::move(done)); }));
    ++erased;
  }
  if (erased == 0 && !owes_sweep) return {};
  const std::uint64_t removed = STET_TRY(sweep(on, team)).removed();
  if (erased + removed > 0)
    os::log(cat("`retention` erased ", counted(erased, "run"), ", and removed ",
                counted(removed, "artifact")));
  return {};
}

}  // namespace

status enforce_retention(const node& on, bool owes_sweep) {
  // One team's fault must not keep the others' runs.
  status first_fault;
  for (const std::string& team : STET_TRY(on.views.teams())) {
    status done = retire_runs_of(on, team, owes_sweep);
    if (first_fault) first_fault = std::move(done);
  }
  return first_fault;
}

}  // namespace stet::actors
