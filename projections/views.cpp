#include "projections/views.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "projections/rows.hpp"

namespace stet::projections {
namespace {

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

struct views::backlog {
  struct changes {
    /// As RocksDB has it, or will once the earlier backlog is written.
    aggregates::any_state stored;
    stored_stream latest;
    /// By last sequence. Encoded Commits laid end to end read as one, so several share a row.
    std::vector<std::pair<std::uint64_t, std::string>> commits;
    stream::index_entries entries;
  };

  std::unordered_map<stream::key, changes, stream::key_hash> streams;
  positions reached;
  std::size_t bytes = 0;

  const changes* find(const stream::key& key) const {
    const auto found = streams.find(key);
    return found == streams.end() ? nullptr : &found->second;
  }

  status write(storage::batch& batch, const storage::database& db) const {
    std::map<std::string, v1::SpendRow> spent;
    for (const auto& [key, changed] : streams) {
      const std::string commits = rows::commits_of(key);
      for (const auto& [last, commit] : changed.commits)
        batch.put(commits + storage::sortable(last), commit);
      for (const stream::index_entry& each : changed.entries) {
        if (each.index == stream::index::spending)
          STET_TRY(rows::add_spending(spent[rows::spending_of(key.team) + each.key], each.content));
        rows::write_entry(batch, key, each);
      }
      rows::write_changes(batch, key, changed.stored, changed.latest);
    }
    for (const auto& [partition, at] : reached) {
      batch.put(cat(rows::positions, storage::sortable(partition)), at.SerializeAsString());
    }
    for (auto& [row_key, sum] : spent) {
      STET_TRY(rows::add_spending(sum, STET_TRY(db.get(row_key)).value_or("")));
      batch.put(row_key, sum.SerializeAsString());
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
    const auto [entry, is_first] = gathering_->streams.try_emplace(each.key);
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

std::optional<stored_stream> views::recent(const stream::key& key) const {
  const std::lock_guard lock(mutex_);
  for (const backlog* newest : {gathering_.get(), writing_.get()}) {
    if (const auto* changed = newest != nullptr ? newest->find(key) : nullptr)
      return changed->latest;
  }
  return std::nullopt;
}

result<stored_stream> views::load(const stream::key& key) const {
  if (auto known = recent(key)) return std::move(*known);
  stored_stream loaded{aggregates::any_state::empty(key.kind)};
  // Most look-ups are for new runs, and a filter answers those far sooner than a scan.
  if (!STET_TRY(db_->get(rows::head_of(key)))) return loaded;
  STET_TRY(db_->scan(rows::state_of(key), "", [&](auto row_key, auto bytes) -> result<bool> {
    STET_TRY(rows::read_row(loaded, row_key, bytes));
    return true;
  }));
  return loaded;
}

result<std::optional<std::string>> views::fact(const stream::key& key,
                                               const std::string& name) const {
  {
    const std::lock_guard lock(mutex_);
    for (const backlog* newest : {gathering_.get(), writing_.get()}) {
      const auto* changed = newest != nullptr ? newest->find(key) : nullptr;
      if (changed == nullptr) continue;
      const auto latest_first = std::views::reverse(changed->entries);
      const auto found = std::ranges::find_if(latest_first, [&](const stream::index_entry& each) {
        return each.index == stream::index::lookups && each.key == name;
      });
      if (found != latest_first.end()) return found->content;
    }
  }
  return db_->get(rows::facts_of(key) + name);
}

status views::read_events(const stream::key& key, std::uint64_t after_sequence,
                          const std::function<bool(events::stored_event&)>& take) {
  return read_commits(key, after_sequence, [&](std::string_view commits) -> result<bool> {
    for (events::stored_event& each : STET_TRY(events::unseal(commits))) {
      if (each.event.sequence() > after_sequence && !take(each)) return false;
    }
    return true;
  });
}

status views::read_commits(const stream::key& key, std::uint64_t after_sequence,
                           const std::function<result<bool>(std::string_view)>& take) {
  if (after_sequence == UINT64_MAX) return {};
  if (recent(key)) STET_TRY(flush());
  return db_->scan(rows::commits_of(key), storage::sortable(after_sequence + 1),
                   [&](auto /*key*/, std::string_view commits) { return take(commits); });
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
