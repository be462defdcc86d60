#include "actors/maintenance/sweep.hpp"

#include <future>
#include <map>

#include "actors/cluster/peer_forwarder.hpp"
#include "actors/maintenance/erasure.hpp"
#include "actors/runtime/gather.hpp"
#include "base/text.hpp"
#include "core/stream/artifact_references.hpp"
#include "os/await.hpp"
#include "os/system.hpp"

namespace stet::actors {
namespace {

constexpr duration look_interval = std::chrono::milliseconds(50);

/// Artifacts that are out of the store, and can still be put back.
class holding_area {
 public:
  holding_area(storage::artifact_store& store, const std::string& team)
      : store_(store), team_(team), folder_(store.withdrawn_folder(team)) {}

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

  /// In one step, since a file that came back without its folder would never be found again.
  status destroy() const {
    const fs::path doomed = folder_.native() + ".doomed";
    STET_TRY(os::remove_tree(doomed));
    STET_TRY(os::rename(folder_, doomed));
    return os::remove_tree(doomed);
  }

  status withdraw(const std::string& digest) {
    const result<std::uint64_t> size = store_.size(team_, digest);
    const status taken = size ? store_.withdraw(team_, digest, folder_ / digest) : size.failure();
    if (taken) held_[digest] = *size;
    return taken || taken.failure().code == errc::not_found ? status() : taken;
  }

  template <class Test>
  status put_back(Test is_wanted) {
    for (auto at = held_.begin(); at != held_.end();) {
      const bool goes_back = is_wanted(at->first);
      if (goes_back) STET_TRY(store_.take_file(team_, at->first, folder_ / at->first));
      at = goes_back ? held_.erase(at) : std::next(at);
    }
    return {};
  }

  result<std::string> read(const std::string& digest) const {
    return held_.contains(digest) ? os::read_file(folder_ / digest) : store_.fetch(team_, digest);
  }

  const std::map<std::string, std::uint64_t>& held() const { return held_; }

 private:
  storage::artifact_store& store_;
  const std::string& team_;
  const fs::path folder_;
  std::optional<os::descriptor> lock_;
  std::map<std::string, std::uint64_t> held_;
};

/// Answers once every node has committed, or refused, all that it had in hand, and this node's
/// views show that.
void settle_all(const node& host, reply<void> done) {
  auto replies = gather<void>(
      host.layout.partitions() + 1, [done = std::move(done)](const auto& answers) mutable {
        const auto failed = std::ranges::find_if_not(answers, &status::operator bool);
        done(failed == answers.end() ? status() : as_passing(failed->failure()));
      });
  host.settle(std::move(replies.back()));
  for (std::uint32_t number = 0; number < host.layout.partitions(); ++number) {
    if (host.owned.has(number)) {
      replies[number]({});
    } else {
      host.forwarder.send(&peer_forwarder::settle, number, std::move(replies[number]));
    }
  }
}

// A run may come to name an artifact while the sweep is under way. So they are first taken out,
// which makes any new claim to one fail. Once every claim from before that has been settled, those
// that are named are put back, and the rest are destroyed.
class sweeper {
 public:
  sweeper(const node& host, const std::string& team)
      : node_(host), team_(team), area_(host.artifacts, team) {}

  result<v1::SweepResponse> sweep() && {
    STET_TRY(area_.occupy());
    STET_TRY(os::await<void>(
        [&](reply<void> done) { node_.once_confirmed(std::move(done))(status()); }));
    STET_TRY(finish_erasures(node_, team_));
    erased_ = STET_TRY(node_.views.erasures(team_));
    const storage::upload_notes::old_notes uploads =
        STET_TRY(node_.artifacts.uploads().read_old(team_));
    std::vector<std::string> due;
    for (const auto& [run, each] : erased_) {
      if (!each.is_swept) due.push_back(run);
    }
    const status settled =
        due.empty() && uploads.digests.empty() ? status() : take_out(uploads.digests);
    STET_TRY(area_.put_back([&](const std::string& /*any*/) { return !settled; }));
    STET_TRY(area_.destroy());
    STET_TRY(status(settled));
    STET_TRY(node_.views.note_swept(team_, due));
    for (const fs::path& file : uploads.files) STET_TRY(os::remove_tree(file));
    swept_.set_removed(area_.held().size());
    for (const std::uint64_t size : std::views::values(area_.held()))
      swept_.set_removed_bytes(swept_.removed_bytes() + size);
    return swept_;
  }

 private:
  status take_out(const std::set<std::string>& uploads) {
    STET_TRY(read_references(true));
    for (const std::string& digest : given_up_.take_new()) {
      if (kept_.has(digest) && !workflows_.has(digest)) swept_.set_shared(swept_.shared() + 1);
      STET_TRY(withdraw(digest));
    }
    if (has_hole_) {
      // Any of them may lie under that folder, so they wait another day.
      node_.artifacts.uploads().add(team_, {uploads.begin(), uploads.end()});
    } else {
      for (const std::string& digest : uploads) STET_TRY(withdraw(digest));
    }
    if (area_.held().empty()) return {};
    auto settled =
        os::future_of<void>([&](reply<void> done) { settle_all(node_, std::move(done)); });
    while (settled.wait_for(look_interval) != std::future_status::ready) STET_TRY(keep_up());
    STET_TRY(settled.get());
    return put_back_the_named();
  }

  bool is_named(const std::string& digest) const {
    return kept_.has(digest) || workflows_.has(digest);
  }

  status withdraw(const std::string& digest) {
    STET_TRY(node_.journal.health());
    STET_TRY(keep_up());
    return is_named(digest) ? status() : area_.withdraw(digest);
  }

  /// A run that has begun meanwhile should not have to wait for the sweep's end.
  status keep_up() {
    const time_us began = os::uptime();
    if (began < next_look_) return {};
    STET_TRY(put_back_the_named());
    next_look_ = later(os::uptime(), std::max(look_interval, duration(os::uptime() - began)));
    return {};
  }

  status put_back_the_named() {
    STET_TRY(read_references(false));
    return area_.put_back([&](const std::string& digest) { return is_named(digest); });
  }

  /// At first, a folder that is gone or damaged must not hold up an erasure. Later one
  /// is another node's sweep at work, and nothing is sure.
  status read_references(bool is_first) {
    return node_.views.scan_references(
        team_, [&](const std::string& stream, const stream::reference& named) -> status {
          const auto erased = erased_.find(stream);
          const status read = erased == erased_.end()    ? kept_.add(named)
                              : named.outlasts_erasure() ? workflows_.add(named)
                              : erased->second.is_swept  ? status()
                                                         : given_up_.add(named);
          has_hole_ = has_hole_ || (!read && (erased == erased_.end() || named.outlasts_erasure()));
          if (read || (is_first && read.failure().code != errc::unavailable)) return {};
          return as_passing(read.failure());
        });
  }

  const node& node_;
  const std::string& team_;
  holding_area area_;
  std::map<std::string, projections::erasure> erased_;
  const stream::artifact_closure::fetcher fetch_ =
      [this](const std::string& digest) -> result<std::string> {
    STET_TRY(node_.journal.health());
    return area_.read(digest);
  };
  stream::artifact_closure given_up_{fetch_};
  stream::artifact_closure kept_{fetch_};
  /// Those of erased runs, which stay.
  stream::artifact_closure workflows_{fetch_};
  /// A folder that is to be kept cannot be read.
  bool has_hole_ = false;
  v1::SweepResponse swept_;
  time_us next_look_ = later(os::uptime(), look_interval);
};

}  // namespace

result<v1::SweepResponse> sweep(const node& host, const std::string& team) {
  v1::SweepResponse swept = STET_TRY(sweeper(host, team).sweep());
  if (swept.removed() > 0) host.artifacts.drop_copies();
  return swept;
}

result<bool> is_sweep_due(const node& host, const std::string& team, time_us erased_before) {
  if (host.artifacts.uploads().has_old(team) || os::exists(host.artifacts.withdrawn_folder(team)))
    return true;
  // One node is enough for what all of them know.
  if (!host.owned.has(host.owned.partition_of({team, stream::team_id}))) return false;
  return std::ranges::any_of(STET_TRY(host.views.erasures(team)), [&](const auto& entry) {
    return !entry.second.is_swept && entry.second.time < erased_before;
  });
}

}  // namespace stet::actors
