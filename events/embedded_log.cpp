#include "events/embedded_log.hpp"

#include <fcntl.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/text.hpp"
#include "events/high_watermark.hpp"
#include "storage/database.hpp"

namespace stet::events {
namespace {

constexpr std::string_view layout_key = "layout";
constexpr std::uint64_t records_per_poll = 1000;

std::string prefix_of(std::uint32_t partition) { return "r" + storage::sortable(partition); }

class embedded_log final : public event_log {
 public:
  embedded_log(std::unique_ptr<storage::database> db, v1::LogLayout layout, const offsets& ends,
               fs::path mark_path)
      : db_(std::move(db)),
        layout_(std::move(layout)),
        mark_path_(std::move(mark_path)),
        durable_(ends) {
    for (const std::uint64_t end : ends) tails_.push_back({.end = end});
    writer_ = std::jthread([this] { write_groups(); });
  }

  ~embedded_log() override { embedded_log::close(); }

  const v1::LogLayout& layout() const override { return layout_; }

  void begin_epoch(std::uint32_t partition, const std::string& node,
                   reply<std::uint64_t> done) override {
    std::unique_lock lock(mutex_);
    if (const status health = health_; !health) {
      lock.unlock();
      done(health.failure());
      return;
    }
    tail& at = tails_.at(partition);
    const std::uint64_t epoch = at.end++;
    at.epoch = epoch;
    open_->changes.put(prefix_of(partition) + storage::sortable(epoch),
                       epoch_marker(node).SerializeAsString());
    open_->waiting.emplace_back([epoch, done = std::move(done)](const status& written) mutable {
      done(written ? result<std::uint64_t>(epoch) : written.failure());
    });
    lock.unlock();
    wake_.notify_one();
  }

  void append(std::vector<placed_record> records, reply<void> done) override {
    std::unique_lock lock(mutex_);
    const status admitted = admit(records);
    if (!admitted) {
      lock.unlock();
      done(admitted);
      return;
    }
    for (const auto& [partition, record] : records) {
      open_->changes.put(
          prefix_of(partition) + storage::sortable(record.epoch() + record.sequence()),
          record.SerializeAsString());
    }
    open_->waiting.push_back(std::move(done));
    lock.unlock();
    wake_.notify_one();
  }

  void find_ends(reply<offsets> done) override { done(durable_ends()); }

  result<std::unique_ptr<log_reader>> read_from(const offsets& first) override {
    return std::make_unique<reader>(*this, first);
  }

  void close() override {
    {
      const std::lock_guard lock(mutex_);
      if (health_) health_ = fail(errc::unavailable, "the log is closed");
      closing_ = true;
    }
    wake_.notify_one();
    if (writer_.joinable()) writer_.join();
  }

 private:
  struct tail {
    /// None until this process has begun an epoch in the partition.
    std::optional<std::uint64_t> epoch;
    std::uint64_t end = 0;
  };

  class reader final : public log_reader {
   public:
    reader(embedded_log& log, offsets first) : log_(log), next_(std::move(first)) {}

    status poll(duration timeout, const record_handler& handle_record) override {
      const offsets ends = log_.durable_ends();
      for (std::size_t tried = 0; tried < ends.size(); ++tried) {
        turn_ = (turn_ + 1) % ends.size();
        if (next_[turn_] < ends[turn_]) return read_some(turn_, handle_record);
      }
      // No other process writes this log, so nobody is in a hurry to follow it.
      std::this_thread::sleep_for(timeout);
      return {};
    }

    void drop(std::uint32_t partition) override { next_[partition] = UINT64_MAX; }

   private:
    status read_some(std::uint32_t partition, const record_handler& handle_record) {
      std::uint64_t& next = next_[partition];
      const std::uint64_t first = next;
      v1::Record record;
      const auto visit = [&](std::string_view key, std::string_view bytes) -> result<bool> {
        if (storage::number_at(key) != next) return false;
        STET_TRY(parse_record(record, bytes, partition, next));
        STET_TRY(handle_record(partition, next++, record));
        return next < first + records_per_poll;
      };
      STET_TRY(log_.db_->scan(prefix_of(partition), storage::sortable(next), visit));
      if (next > first) return {};
      return fail(errc::data_loss, "the log lacks record ", next, " of partition ", partition,
                  "; restore it from a backup, or go on without the rest by `stet salvage`");
    }

    embedded_log& log_;
    offsets next_;
    std::uint32_t turn_ = 0;
  };

  offsets durable_ends() {
    const std::lock_guard lock(mutex_);
    return durable_;
  }

  struct group {
    storage::batch changes;
    std::vector<reply<void>> waiting;
  };

  /// Gives the records their offsets, if each is the next of its partition's epoch.
  status admit(const std::vector<placed_record>& records) {
    STET_TRY(status(health_));
    std::vector<tail> after = tails_;
    for (const auto& [partition, record] : records) {
      tail& at = after.at(partition);
      if (at.epoch != record.epoch() || record.epoch() + record.sequence() != at.end++) {
        return fenced_off(partition);
      }
    }
    tails_ = std::move(after);
    return {};
  }

  /// Not before the first write, so that a log which is refused keeps the mark that it had.
  status mark(const offsets& ends) {
    if (!mark_) mark_ = STET_TRY(os::open(mark_path_, O_WRONLY | O_CREAT, 0600));
    return high_watermark{layout_.id(), ends}.write(mark_);
  }

  void write_groups() {
    status written;
    while (true) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return closing_ || !open_->waiting.empty(); });
      if (open_->waiting.empty()) return;
      const std::unique_ptr<group> taken = std::exchange(open_, std::make_unique<group>());
      offsets ends(tails_.size());
      std::ranges::transform(tails_, ends.begin(), &tail::end);
      lock.unlock();

      // Writing on after a failure would leave a gap in the offsets.
      if (written) written = db_->write(taken->changes);
      if (written) written = mark(ends);
      lock.lock();
      if (written) {
        durable_ = std::move(ends);
      } else {
        health_ = written;
      }
      lock.unlock();
      for (reply<void>& done : taken->waiting) done(written);
    }
  }

  const std::unique_ptr<storage::database> db_;
  const v1::LogLayout layout_;
  const fs::path mark_path_;
  os::descriptor mark_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<tail> tails_;
  offsets durable_;
  std::unique_ptr<group> open_ = std::make_unique<group>();
  status health_;
  bool closing_ = false;
  std::jthread writer_;
};

result<std::optional<v1::LogLayout>> layout_in(const storage::database& db) {
  const std::optional<std::string> stored = STET_TRY(db.get(layout_key));
  if (!stored) return std::nullopt;
  v1::LogLayout layout;
  if (!layout.ParseFromString(*stored)) return fail(errc::data_loss, "its layout is damaged");
  STET_TRY(check_layout(layout));
  return std::optional(layout);
}

result<offsets> ends_in(const storage::database& db, const v1::LogLayout& layout) {
  offsets ends;
  for (std::uint32_t partition = 0; partition < layout.partitions(); ++partition) {
    const auto last = STET_TRY(db.last_key(prefix_of(partition)));
    ends.push_back(last ? storage::number_at(*last) + 1 : 0);
  }
  return ends;
}

/// Checks the log against its high watermark and its own count of writes. It changes no file.
status check_is_whole(const fs::path& folder) {
  const std::optional<high_watermark> mark = high_watermark::read(folder);
  const result<std::vector<std::string>> names = os::list_folder(folder);
  const auto holds_records = [](const std::string& name) {
    return name.ends_with(".sst") || name.ends_with(".log");
  };
  if (!mark && (!names || std::ranges::none_of(*names, holds_records))) return {};
  const auto db = STET_TRY(storage::database::open_to_read(folder));
  STET_TRY(db->verify());
  const std::uint64_t writes = STET_TRY(db->count_writes());
  const std::optional<v1::LogLayout> layout = STET_TRY(layout_in(*db));
  if (!layout)
    return mark || writes > 0 ? fail(errc::data_loss, "it has lost its beginning") : status();
  if (mark && mark->log_id != layout->id()) return fail(errc::data_loss, "it is another home's");
  const offsets ends = STET_TRY(ends_in(*db, *layout));
  if (const std::uint64_t lost = mark ? records_between(ends, mark->ends) : 0; lost > 0)
    return fail(errc::data_loss, "it has lost its last ", counted(lost, "record"));
  // Each record is written once, and so is the layout.
  if (writes <= std::reduce(ends.begin(), ends.end()))
    return fail(errc::data_loss, "it has lost some of its records");
  return {};
}

/// Copies a partition's records from `next` on, for as long as none is missing or damaged.
status copy_records(const storage::database& from, storage::database& to, std::uint32_t partition,
                    std::uint64_t& next) {
  storage::batch changes;
  std::uint64_t bytes = 0;
  status written;
  best_effort(from.scan(prefix_of(partition), storage::sortable(next),
                        [&](std::string_view key, std::string_view record) -> result<bool> {
                          if (storage::number_at(key) != next) return false;
                          changes.put(prefix_of(partition) + storage::sortable(next++), record);
                          if ((bytes += record.size()) < 8 * mib) return true;
                          written = to.write(changes);
                          changes.clear();
                          bytes = 0;
                          return static_cast<bool>(written);
                        }));
  return written ? to.write(changes) : written;
}

result<v1::LogLayout> begin_log(storage::database& db, v1::LogLayout layout) {
  storage::batch first;
  first.put(layout_key, layout.SerializeAsString());
  STET_TRY(db.write(first));
  return layout;
}

}  // namespace

error unservable_log(const fs::path& folder, std::string_view reason) {
  return fail(errc::failed_precondition, "the log in ", plain_line(folder.native()),
              " is not whole, so nothing is served or changed: ", reason,
              "; restore its files from a backup, or go on without what is lost by `stet salvage`");
}

status check_embedded_log(const fs::path& folder) {
  status whole = check_is_whole(folder);
  if (whole || whole.failure().code == errc::unimplemented) return whole;
  return unservable_log(folder, whole.failure().message);
}

result<std::unique_ptr<event_log>> open_embedded_log(const fs::path& folder) {
  STET_TRY(check_embedded_log(folder));
  auto db = STET_TRY(storage::database::open(folder, storage::durability::synced));
  const std::optional<v1::LogLayout> stored = STET_TRY(layout_in(*db));
  v1::LogLayout layout = stored ? *stored : STET_TRY(begin_log(*db, new_layout()));
  const offsets ends = STET_TRY(ends_in(*db, layout));
  return std::make_unique<embedded_log>(std::move(db), std::move(layout), ends,
                                        high_watermark::path_for(folder));
}

result<salvaged_log> salvage_embedded_log(const fs::path& folder, const fs::path& target) {
  // A repair finds the tables that the database has forgotten, and drops one with any damage.
  const os::scratch_folder repaired = STET_TRY(os::scratch_folder::make(target.parent_path()));
  std::error_code problem;
  if (os::exists(folder)) fs::copy(folder, repaired.path(), problem);
  if (problem) return os::system_error("copy", folder, problem.value());
  best_effort(storage::database::repair(repaired.path()));
  std::vector<std::unique_ptr<storage::database>> sources;
  v1::LogLayout layout = new_layout();
  for (const fs::path& each : {folder, repaired.path()}) {
    auto opened = storage::database::open_to_read(each);
    if (!opened) continue;
    const auto own = layout_in(*sources.emplace_back(*std::move(opened)));
    if (!own && own.failure().code == errc::unimplemented) return own.failure();
    if (own) layout = own->value_or(layout);
  }
  const auto db = STET_TRY(storage::database::open(target, storage::durability::synced));
  STET_TRY(begin_log(*db, layout));
  offsets ends(layout.partitions());
  for (std::uint32_t partition = 0; partition < layout.partitions(); ++partition) {
    for (const auto& each : sources) STET_TRY(copy_records(*each, *db, partition, ends[partition]));
  }
  return salvaged_log{layout, ends};
}

}  // namespace stet::events
