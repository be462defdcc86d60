#include "projections/views.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "projections/rows.hpp"
#include "projections/task_index.hpp"

namespace stet::projections {
namespace {

template <class Row>
result<Row> row_in(std::string_view /*key*/, std::string_view bytes) {
  Row row;
  STET_TRY(rows::parse(row, bytes));
  return row;
}

std::string name_in(std::string_view key, std::string_view /*bytes*/) {
  return std::string(key.substr(0, key.find('\0')));
}

past_run past_run_in(std::string_view key, std::string_view outcome) {
  return {std::string(key.substr(storage::number_size)), outcome_named(outcome)};
}

status add_spending(v1::SpendRow& sum, std::string_view encoded) {
  const v1::SpendRow more = STET_TRY(row_in<v1::SpendRow>("", encoded));
  sum.set_nano_usd(sum.nano_usd() + more.nano_usd());
  sum.set_tokens(sum.tokens() + more.tokens());
  sum.set_attempts(sum.attempts() + more.attempts());
  return {};
}

/// `key` is without its prefix.
status read_position(std::vector<v1::Position>& positions, std::string_view key,
                     std::string_view bytes) {
  const std::uint64_t partition = storage::number_at(key);
  if (partition >= positions.size())
    return fail(errc::data_loss, "the projections are of another log");
  return rows::parse(positions[partition], bytes);
}

result<std::vector<v1::Position>> read_positions(const storage::database& db, std::uint32_t count) {
  std::vector<v1::Position> all(count);
  STET_TRY(db.scan(rows::positions, "", [&](auto key, auto bytes) -> result<bool> {
    STET_TRY(read_position(all, key, bytes));
    return true;
  }));
  return all;
}

}  // namespace

v1::ListedRow listing_of(const run::state& run) {
  constexpr std::size_t searched_bytes = 200;
  v1::ListedRow row;
  row.set_workflow(run.origin->workflow());
  row.set_request(clip(run.origin->request().text(), searched_bytes));
  row.set_outcome(run.place->end().outcome());
  row.set_ended_us(run.place->ended_us());
  row.set_erased(run.place->erased());
  row.set_pinned(run.place->pinned_us() != 0);
  row.set_parent(run.origin->lineage().parent());
  return row;
}

struct views::backlog {
  struct changes {
    /// As RocksDB has it, or will once the earlier backlog is written.
    aggregates::any_state stored;
    stored_stream latest;
    /// By last sequence. Encoded Commits laid end to end read as one, so several share a row.
    std::vector<std::pair<std::uint64_t, std::string>> commits;
    stream::index_entries entries;
  };

  std::unordered_map<stream::key, changes, stream::key_hash> runs;
  positions reached;
  std::size_t bytes = 0;

  const changes* find(const stream::key& run) const {
    const auto found = runs.find(run);
    return found == runs.end() ? nullptr : &found->second;
  }

  status write(storage::batch& batch, const storage::database& db) const {
    std::map<std::string, v1::SpendRow> spent;
    for (const auto& [run, changed] : runs) {
      const std::string commits = rows::commits_of(run);
      for (const auto& [last, commit] : changed.commits)
        batch.put(commits + storage::sortable(last), commit);
      for (const stream::index_entry& each : changed.entries) {
        if (each.index == stream::index::spending)
          STET_TRY(add_spending(spent[rows::spending_of(run.team) + each.key], each.content));
        rows::write_entry(batch, run, each);
      }
      rows::write_changes(batch, run, changed.stored, changed.latest);
    }
    for (const auto& [partition, at] : reached) {
      batch.put(cat(rows::positions, storage::sortable(partition)), at.SerializeAsString());
    }
    for (auto& [key, sum] : spent) {
      STET_TRY(add_spending(sum, STET_TRY(db.get(key)).value_or("")));
      batch.put(key, sum.SerializeAsString());
    }
    return {};
  }
};

result<std::unique_ptr<views>> views::open(const fs::path& folder, const v1::LogLayout& log) {
  const auto take_as_it_is = [&]() -> result<std::unique_ptr<views>> {
    return over(STET_TRY(storage::database::open(folder, storage::durability::disposable)), log);
  };
  if (auto kept = take_as_it_is(); kept || kept.failure().code == errc::resource_exhausted)
    return kept;
  STET_TRY(os::remove_tree(folder));
  return take_as_it_is();
}

result<std::unique_ptr<views>> views::over(std::unique_ptr<storage::database> db,
                                           const v1::LogLayout& log) {
  const std::string origin = cat(rows::version, " ", log.id());
  if (STET_TRY(db->get(rows::origin_key)) != origin) {
    if (STET_TRY(db->last_key("")))
      return fail(errc::data_loss, "the projections are of another log or version");
    storage::batch first;
    first.put(rows::origin_key, origin);
    STET_TRY(db->write(first));
  }
  auto applied = STET_TRY(read_positions(*db, log.partitions()));
  return std::unique_ptr<views>(new views(std::move(db), std::move(applied)));
}

result<events::offsets> views::offsets_in(const fs::path& folder, const v1::LogLayout& log) {
  const auto db = STET_TRY(storage::database::open_to_read(folder));
  events::offsets next;
  for (const v1::Position& each : STET_TRY(read_positions(*db, log.partitions())))
    next.push_back(each.next());
  return next;
}

views::views(std::unique_ptr<storage::database> db, std::vector<v1::Position> applied)
    : db_(std::move(db)),
      batch_(std::make_unique<storage::batch>()),
      applied_(std::move(applied)),
      gathering_(std::make_unique<backlog>()) {}

views::~views() { best_effort(flush()); }

void views::apply(std::vector<update>& updates, const positions& reached) {
  const std::lock_guard lock(mutex_);
  for (update& each : updates) {
    const auto [entry, is_first] = gathering_->runs.try_emplace(each.run);
    backlog::changes& changed = entry->second;
    if (is_first) changed.stored = each.before;
    gathering_->bytes += each.commit.size();
    if (changed.commits.empty() || changed.commits.back().second.size() >= row_bytes) {
      changed.commits.emplace_back();
    }
    changed.commits.back().first = each.after.state->head->sequence();
    changed.commits.back().second += each.commit;
    std::ranges::move(each.entries, std::back_inserter(changed.entries));
    changed.latest = each.after;
  }
  for (const auto& [partition, at] : reached)
    applied_.at(partition) = gathering_->reached[partition] = at;
}

std::size_t views::unflushed_bytes() const {
  const std::lock_guard lock(mutex_);
  return gathering_->bytes + (writing_ ? writing_->bytes : 0);
}

status views::flush() {
  const std::lock_guard only_one(flushing_);
  // A backlog that failed to be written goes first, so that none is ever left out.
  for (int left = writing_ ? 2 : 1; left > 0; --left) {
    batch_->clear();
    if (!writing_) {
      const std::lock_guard lock(mutex_);
      if (gathering_->reached.empty()) return {};
      writing_ = std::exchange(gathering_, std::make_unique<backlog>());
    }
    STET_TRY(writing_->write(*batch_, *db_));
    STET_TRY(db_->write(*batch_));
    std::unique_ptr<backlog> written;
    const std::lock_guard lock(mutex_);
    written.swap(writing_);
  }
  return {};
}

status views::health() const { return db_->health(); }

v1::Position views::position(std::uint32_t partition) const {
  const std::lock_guard lock(mutex_);
  return applied_.at(partition);
}

events::offsets views::next_offsets() const {
  const std::lock_guard lock(mutex_);
  events::offsets next(applied_.size());
  std::ranges::transform(applied_, next.begin(), &v1::Position::next);
  return next;
}

std::optional<stored_stream> views::recent(const stream::key& run) const {
  const std::lock_guard lock(mutex_);
  for (const backlog* newest : {gathering_.get(), writing_.get()}) {
    if (const auto* changed = newest != nullptr ? newest->find(run) : nullptr)
      return changed->latest;
  }
  return std::nullopt;
}

result<stored_stream> views::load(const stream::key& run) const {
  if (auto known = recent(run)) return std::move(*known);
  stored_stream loaded{aggregates::any_state::empty(run.kind)};
  // Most look-ups are for new runs, and a filter answers those far sooner than a scan.
  if (!STET_TRY(db_->get(rows::head_of(run)))) return loaded;
  STET_TRY(db_->scan(rows::state_of(run), "", [&](auto key, auto bytes) -> result<bool> {
    STET_TRY(rows::read_row(loaded, key, bytes));
    return true;
  }));
  return loaded;
}

result<std::optional<std::string>> views::fact(const stream::key& run,
                                               const std::string& key) const {
  {
    const std::lock_guard lock(mutex_);
    for (const backlog* newest : {gathering_.get(), writing_.get()}) {
      const auto* changed = newest != nullptr ? newest->find(run) : nullptr;
      if (changed == nullptr) continue;
      const auto latest_first = std::views::reverse(changed->entries);
      const auto found = std::ranges::find_if(latest_first, [&](const stream::index_entry& each) {
        return each.index == stream::index::lookups && each.key == key;
      });
      if (found != latest_first.end()) return found->content;
    }
  }
  return db_->get(rows::facts_of(run) + key);
}

status views::read_events(const stream::key& run, std::uint64_t after,
                          const std::function<bool(events::stored_event&)>& take) {
  return read_commits(run, after, [&](std::string_view commits) -> result<bool> {
    for (events::stored_event& each : STET_TRY(events::unseal(commits))) {
      if (each.event.sequence() > after && !take(each)) return false;
    }
    return true;
  });
}

status views::read_commits(const stream::key& run, std::uint64_t after,
                           const std::function<result<bool>(std::string_view)>& take) {
  if (after == UINT64_MAX) return {};
  if (recent(run)) STET_TRY(flush());
  return db_->scan(rows::commits_of(run), storage::sortable(after + 1),
                   [&](auto /*key*/, std::string_view commits) { return take(commits); });
}

template <class Entry, class Read>
result<page<Entry>> views::read_index(std::string_view prefix, std::string_view start,
                                      std::size_t most, Read read) {
  STET_TRY(flush());
  page<Entry> found;
  STET_TRY(
      db_->scan(prefix, start, [&](std::string_view key, std::string_view bytes) -> result<bool> {
        if (found.entries.size() == most) {
          found.next = key;
          return false;
        }
        found.entries.push_back(STET_TRY(result<Entry>(read(key, bytes))));
        return true;
      }));
  return found;
}

result<std::optional<std::string>> views::scan_runs(
    const std::string& team, std::string_view start,
    const std::function<bool(const listed_run&)>& take) {
  STET_TRY(flush());
  std::optional<std::string> next;
  listed_run each;
  STET_TRY(db_->scan(rows::runs_of(team), start,
                     [&](std::string_view key, std::string_view bytes) -> result<bool> {
                       each.id = key.substr(storage::number_size);
                       each.started = INT64_MAX - time_us(storage::number_at(key));
                       STET_TRY(rows::parse(each.row, bytes));
                       if (!take(each)) next = key;
                       return !next;
                     }));
  return next;
}

result<std::vector<std::string>> views::founded_teams() {
  return STET_TRY(read_index<std::string>(rows::teams, "", SIZE_MAX, name_in)).entries;
}

result<v1::SpendingResponse> views::spending(const std::string& team, time_us since,
                                             time_us until) {
  STET_TRY(flush());
  const std::string last_day = run::day_of(until);
  std::map<std::pair<std::string, std::string>, v1::SpendRow> sums;
  STET_TRY(db_->scan(rows::spending_of(team), run::day_of(since),
                     [&](std::string_view key, std::string_view bytes) -> result<bool> {
                       const auto names = split(key, '\0');
                       if (names.front() > last_day) return false;
                       STET_TRY(add_spending(
                           sums[{std::string(names.at(1)), std::string(names.at(2))}], bytes));
                       return true;
                     }));
  v1::SpendingResponse all;
  for (const auto& [names, sum] : sums) {
    v1::SpendingResponse::Line& line = *all.add_lines();
    line.set_workflow(names.first);
    line.set_model(names.second);
    line.mutable_spent()->set_usd(double(sum.nano_usd()) / 1e9);
    line.mutable_spent()->set_tokens(sum.tokens());
    line.set_attempts(sum.attempts());
  }
  return all;
}

result<std::vector<std::string>> views::teams() {
  std::vector<std::string> found;
  for (std::string from;; from = found.back() + '\1') {
    const auto first = STET_TRY(read_index<std::string>(rows::listings, from, 1, name_in)).entries;
    if (first.empty()) return found;
    found.push_back(first.front());
  }
}

result<page<v1::ReadyRow>> views::queue(const std::string& team, const std::string& name,
                                        std::string_view start, std::size_t most) {
  return read_index<v1::ReadyRow>(rows::queue_of(team, name), start, most, row_in<v1::ReadyRow>);
}

result<std::vector<lane_key>> views::lanes(const std::string& team) {
  std::vector<lane_key> found;
  // Each round takes one lane's first entry, and skips the rest of that lane.
  for (std::string from = team;;) {
    const auto first =
        STET_TRY(read_index<v1::ReadyRow>(rows::queues, from, 1, row_in<v1::ReadyRow>)).entries;
    if (first.empty() || (!team.empty() && first.front().team() != team)) return found;
    const v1::ReadyRow& entry = first.front();
    const std::string families = family_queue("");
    const bool is_of_a_family = entry.queue().starts_with(families);
    if (!is_of_a_family) found.emplace_back(entry.team(), lane_of(entry));
    from = cat(entry.team(), '\0', is_of_a_family ? families + '\xFF' : lane_of(entry) + '\1');
  }
}

result<page<v1::Question>> views::inbox(const std::string& team, std::string_view start,
                                        std::size_t most) {
  return read_index<v1::Question>(rows::inbox_of(team), start, most, row_in<v1::Question>);
}

result<page<v1::Idea>> views::ideas(const std::string& team, const std::string& id,
                                    std::string_view start, std::size_t most) {
  return read_index<v1::Idea>(rows::ideas_of(team) + (id.empty() ? "" : id + '\0'), start, most,
                              row_in<v1::Idea>);
}

result<page<past_run>> views::history(const std::string& team, const std::string& contract,
                                      std::string_view start, std::size_t most) {
  return read_index<past_run>(rows::history_of(team, contract), start, most, past_run_in);
}

result<page<past_run>> views::pins(const std::string& team, const std::string& contract,
                                   std::size_t most) {
  return read_index<past_run>(rows::pins_of(team, contract), "", most, past_run_in);
}

result<page<std::string>> views::open_runs(const std::string& team, std::string_view start,
                                           std::size_t most) {
  return read_index<std::string>(rows::open_runs_of(team), start, most, name_in);
}

result<page<std::string>> views::agents(const std::string& team, std::string_view start,
                                        std::size_t most) {
  return read_index<std::string>(rows::agents_of(team), start, most, name_in);
}

result<std::vector<stream::key>> views::all_agents() {
  const auto stream_in = [](std::string_view key, auto /*bytes*/) { return rows::run_in(key); };
  return STET_TRY(read_index<stream::key>(rows::agents, "", SIZE_MAX, stream_in)).entries;
}

result<page<std::string>> views::edges_to(const std::string& team, const std::string& address,
                                          std::size_t most) {
  return read_index<std::string>(rows::edges_to(team, address), "", most, name_in);
}

result<page<v1::DeadLetter>> views::dead_letters(const std::string& team, std::string_view start,
                                                 std::size_t most) {
  return read_index<v1::DeadLetter>(rows::dead_letters_of(team), start, most,
                                    row_in<v1::DeadLetter>);
}

result<page<v1::Mail>> views::thread(const std::string& team, const std::string& id,
                                     std::string_view start, std::size_t most) {
  return read_index<v1::Mail>(cat(rows::threads_of(team), id, '\0'), start, most, row_in<v1::Mail>);
}

status views::scan_references(
    const std::string& team,
    const std::function<status(const std::string& stream, const stream::reference&)>& take) {
  STET_TRY(flush());
  return db_->scan(rows::references_of(team), "",
                   [&](std::string_view key, auto /*bytes*/) -> result<bool> {
                     const std::string stream = name_in(key, "");
                     key.remove_prefix(stream.size() + 1);
                     STET_TRY(take(stream, {static_cast<stream::reference::kind>(key.front()),
                                            std::string(key.substr(1))}));
                     return true;
                   });
}

result<std::map<std::string, erasure>> views::erasures(const std::string& team) {
  STET_TRY(flush());
  std::map<std::string, erasure> all;
  STET_TRY(db_->scan(rows::erasures_of(team), "", [&](auto run, auto bytes) -> result<bool> {
    const v1::Event erased = STET_TRY(row_in<v1::Event>("", bytes));
    all[std::string(run)] = {erased.time_us(), erased.run_erased().with_descendants()};
    return true;
  }));
  STET_TRY(db_->scan(cat(rows::swept, team, '\0'), "", [&](auto run, auto /*bytes*/) {
    all[std::string(run)].is_swept = true;
    return true;
  }));
  return all;
}

status views::note_swept(const std::string& team, const std::vector<std::string>& runs) {
  storage::batch notes;
  for (const std::string& run : runs) notes.put(cat(rows::swept, team, '\0', run), "");
  return db_->write(notes);
}

result<page<timer>> views::timers(std::string_view start, std::size_t most) {
  return read_index<timer>(rows::timers, start, most, [](std::string_view key, auto /*bytes*/) {
    return timer{time_us(storage::number_at(key)), rows::run_in(key.substr(storage::number_size))};
  });
}

result<std::vector<v1::LeaseRow>> views::leases() {
  return STET_TRY(read_index<v1::LeaseRow>(rows::leases, "", SIZE_MAX, row_in<v1::LeaseRow>))
      .entries;
}

result<bool> views::has_open_run() {
  STET_TRY(flush());
  return STET_TRY(db_->last_key(rows::open_runs)).has_value();
}

result<views::fingerprint> views::digest() {
  STET_TRY(flush());
  hasher hash;
  std::vector<v1::Position> at(next_offsets().size());
  // One scan sees one moment, so the positions are those of the rows.
  STET_TRY(db_->scan("", rows::positions,
                     [&](std::string_view key, std::string_view bytes) -> result<bool> {
                       if (key.starts_with(rows::positions)) {
                         STET_TRY(read_position(at, key.substr(rows::positions.size()), bytes));
                         return true;
                       }
                       // Where one row of commits ends and the next begins depends on when they
                       // were flushed.
                       if (!rows::holds_commits(key))
                         hash.add(cat(key.size(), " ", bytes.size(), " ")).add(key);
                       hash.add(bytes);
                       return true;
                     }));
  return fingerprint{hash.digest(), std::move(at)};
}

}  // namespace stet::projections
