#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/aggregates.hpp"
#include "core/run/state.hpp"
#include "core/stream/artifact_references.hpp"
#include "events/event_log.hpp"
#include "events/hash_chain.hpp"
#include "os/files.hpp"
#include "stet/v1/teams_api.pb.h"

namespace stet::storage {
class batch;
class database;
}  // namespace stet::storage

namespace stet::projections {

struct stored_stream {
  aggregates::any_state state;
  /// The hash of its last event.
  std::string tip;
};

/// One durable commit, or several of one stream laid end to end, with what `evolve` made of it.
struct update {
  stream::key key;
  aggregates::any_state before;
  stored_stream after;
  std::string commit;
  stream::index_entries entries;
};

/// Commits share a row until it has this much.
inline constexpr std::size_t row_bytes = 32 * kib;

/// How far some partitions have come, by their numbers.
using positions = std::map<std::uint32_t, v1::Position>;

/// Part of an index, and where the next part starts, if there is one.
template <class Entry>
struct page {
  std::vector<Entry> entries;
  std::optional<std::string> next;
};

struct timer {
  time_us due = 0;
  stream::key key;
};

/// A run that ended under some contract.
struct past_run {
  std::string id;
  v1::Outcome outcome = v1::OUTCOME_UNSPECIFIED;
};

struct listed_run {
  std::string id;
  time_us started = 0;
  v1::ListedRow row;
};

struct erasure {
  time_us time = 0;
  bool with_descendants = false;
  bool is_swept = false;
};

v1::ListedRow listing_of(const run::state& run);

/// A team, and a lane of one of its queues.
using lane_key = std::pair<std::string, std::string>;

/// Everything that can be read about streams, derived from the log.
///
/// Updates show at once but gather in memory until `flush` writes them, with their log positions,
/// in one batch. A task that is queued, claimed and finished in between thus costs one row, and no
/// index entry at all. A crash loses only what the log gives back.
///
/// Safe to use from many threads. Only `apply`, `recent` and the positions never wait for the disk.
class views {
 public:
  /// Starts afresh if what is there is damaged, of another version, or from another log.
  static result<std::unique_ptr<views>> open(const fs::path& folder, const v1::LogLayout& log);
  /// Refuses a database that has anything else in it.
  static result<std::unique_ptr<views>> over(std::unique_ptr<storage::database> db,
                                             const v1::LogLayout& log);
  /// How far the views in a folder have come. It changes nothing.
  static result<events::offsets> offsets_in(const fs::path& folder, const v1::LogLayout& log);
  ~views();

  /// Updates must come in the log's order. It takes their index entries.
  void apply(std::vector<update>& updates, const positions& reached);
  std::size_t unflushed_bytes() const;
  status flush();
  /// Fails once a read has met with damage.
  status health() const;

  /// How far the log has been applied.
  v1::Position position(std::uint32_t partition) const;
  events::offsets next_offsets() const;

  /// A stream that changed lately, from memory.
  std::optional<stored_stream> recent(const stream::key& key) const;

  /// A stream's state, which says whether it exists.
  result<stored_stream> load(const stream::key& key) const;
  /// A stream's state as one aggregate's, or as one part of that.
  template <class State = run::state>
  result<State> state_of(const stream::key& key) const {
    return STET_TRY(load(key)).state.template as<State>();
  }
  result<std::optional<std::string>> fact(const stream::key& key, const std::string& name) const;

  /// Gives `take` a stream's events after `after_sequence`, until it gives false.
  status read_events(const stream::key& key, std::uint64_t after_sequence,
                     const std::function<bool(events::stored_event&)>& take);

  /// Gives `take` a stream's events as they are stored: several encoded Commits at a time, which
  /// read as one. The first may begin before `after_sequence`.
  status read_commits(const stream::key& key, std::uint64_t after_sequence,
                      const std::function<result<bool>(std::string_view)>& take);

  /// A team's runs, newest first, until `take` gives false. It gives where the run that was turned
  /// down lies.
  result<std::optional<std::string>> scan_runs(const std::string& team, std::string_view start,
                                               const std::function<bool(const listed_run&)>& take);
  /// The teams whose own stream has begun.
  result<std::vector<std::string>> founded_teams();
  /// A team's spending by workflow and model, for the days from that of `since` to that of `until`.
  result<v1::SpendingResponse> spending(const std::string& team, time_us since, time_us until);
  result<page<std::string>> merge_queues(const std::string& team, std::string_view start,
                                         std::size_t most);

  /// The teams that have had a run.
  result<std::vector<std::string>> teams();
  result<page<v1::ReadyRow>> queue(const std::string& team, const std::string& name,
                                   std::string_view start, std::size_t most);
  /// The lanes that have tasks, but for those of runs' own workers: one team's, or with none, all.
  result<std::vector<lane_key>> lanes(const std::string& team = "");
  /// A team's inbox, oldest first.
  result<page<v1::Question>> inbox(const std::string& team, std::string_view start,
                                   std::size_t most);
  /// A team's ideas, or those with one id. An idea that is on its way between two streams may come
  /// twice.
  result<page<v1::Idea>> ideas(const std::string& team, const std::string& id,
                               std::string_view start, std::size_t most);
  /// A contract's ended runs, the last to start first.
  result<page<past_run>> history(const std::string& team, const std::string& contract,
                                 std::string_view start, std::size_t most);
  /// A contract's pinned runs, the last pinned first.
  result<page<past_run>> pins(const std::string& team, const std::string& contract,
                              std::size_t most);
  /// The ids of a team's open runs.
  result<page<std::string>> open_runs(const std::string& team, std::string_view start,
                                      std::size_t most);
  /// The ids of a team's streams that have a standing agent or a live terminal.
  result<page<std::string>> agents(const std::string& team, std::string_view start,
                                   std::size_t most);
  /// All teams' streams that have a standing agent or a live terminal.
  result<std::vector<stream::key>> all_agents();
  /// The standing agents that have declared an edge to an address.
  result<page<std::string>> edges_to(const std::string& team, const std::string& address,
                                     std::size_t most);
  /// A team's dead letters, oldest first.
  result<page<v1::DeadLetter>> dead_letters(const std::string& team, std::string_view start,
                                            std::size_t most);
  /// The mail of one thread, oldest first.
  result<page<v1::Mail>> thread(const std::string& team, const std::string& id,
                                std::string_view start, std::size_t most);
  /// Every artifact that a team's streams name, erased or not. None of their events is read.
  status scan_references(
      const std::string& team,
      const std::function<status(const std::string& stream, const stream::reference&)>& take);
  result<std::map<std::string, erasure>> erasures(const std::string& team);
  /// Marks erased runs as swept. A rebuild forgets this, and the next sweep then finds nothing left
  /// of them.
  status note_swept(const std::string& team, const std::vector<std::string>& runs);

  result<page<timer>> timers(std::string_view start, std::size_t most);
  result<std::vector<v1::LeaseRow>> leases();
  result<bool> has_open_run();

  /// A digest of every row that comes from the log, for comparing projections.
  struct fingerprint {
    std::string digest;
    /// The positions that it is a digest at.
    std::vector<v1::Position> at;
  };
  result<fingerprint> digest();

 private:
  struct backlog;

  views(std::unique_ptr<storage::database> db, std::vector<v1::Position> applied);

  template <class Entry, class Read>
  result<page<Entry>> read_index(std::string_view prefix, std::string_view start, std::size_t most,
                                 Read read);

  const std::unique_ptr<storage::database> db_;
  /// Held throughout a flush.
  std::mutex flushing_;
  /// Growing a new one for each flush would take a tenth of a rebuild.
  const std::unique_ptr<storage::batch> batch_;
  /// Guards what follows, and is never held while waiting for the disk.
  mutable std::mutex mutex_;
  std::vector<v1::Position> applied_;
  std::unique_ptr<backlog> gathering_;
  std::unique_ptr<backlog> writing_;
};

}  // namespace stet::projections
