#include "events/embedded_log.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "events/rocks.hpp"

namespace stet::events {
namespace {

constexpr std::string_view layout_key = "layout";

std::string prefix_of(std::uint32_t partition) { return "r" + rocks::sortable(partition); }

class embedded_log final : public event_log {
 public:
  embedded_log(std::unique_ptr<rocks::database> db, v1::LogLayout layout,
               const std::vector<std::uint64_t>& ends)
      : db_(std::move(db)), layout_(std::move(layout)) {
    for (const std::uint64_t end : ends) tails_.push_back({.end = end});
    writer_ = std::jthread([this] { write_groups(); });
  }

  ~embedded_log() override { embedded_log::close(); }

  const v1::LogLayout& layout() const override { return layout_; }

  result<std::uint64_t> claim(std::uint32_t partition, const std::string& node) override {
    v1::Record record;
    record.set_format(newest_format);
    record.set_claimant(node);
    std::promise<status> written;
    std::future<status> outcome = written.get_future();

    std::unique_lock lock(mutex_);
    STET_TRY(status(health_));
    tail& at = tails_.at(partition);
    const std::uint64_t epoch = at.end++;
    at.epoch = epoch;
    open_->changes.put(prefix_of(partition) + rocks::sortable(epoch), record.SerializeAsString());
    open_->waiting.emplace_back([written = std::move(written)](status done) mutable {
      written.set_value(std::move(done));
    });
    lock.unlock();
    wake_.notify_one();
    STET_TRY(outcome.get());
    return epoch;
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
      open_->changes.put(prefix_of(partition) + rocks::sortable(record.epoch() + record.sequence()),
                         record.SerializeAsString());
    }
    open_->waiting.push_back(std::move(done));
    lock.unlock();
    wake_.notify_one();
  }

  status read(std::uint32_t partition, std::uint64_t from, const reader& take) override {
    v1::Record record;
    std::uint64_t expected = from;
    const auto visit = [&](std::string_view key, std::string_view bytes) -> result<bool> {
      if (rocks::number_at(key) != expected ||
          !record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
        return fail(errc::data_loss, "the log is damaged at record ", expected, " of partition ",
                    partition, "; restore it from a backup");
      }
      STET_TRY(check_format(record.format(), "a record of the log"));
      STET_TRY(take(expected++, record));
      return true;
    };
    return db_->scan(prefix_of(partition), rocks::sortable(from), visit);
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
    /// None until this process has claimed the partition.
    std::optional<std::uint64_t> epoch;
    std::uint64_t end = 0;
  };

  struct group {
    rocks::batch changes;
    std::vector<reply<void>> waiting;
  };

  /// Gives the records their offsets, if each is the next of its partition's epoch.
  status admit(const std::vector<placed_record>& records) {
    STET_TRY(status(health_));
    std::vector<tail> after = tails_;
    for (const auto& [partition, record] : records) {
      tail& at = after.at(partition);
      if (at.epoch != record.epoch() || record.epoch() + record.sequence() != at.end++) {
        return fail(errc::unavailable, "partition ", partition,
                    " has been claimed by another writer");
      }
    }
    tails_ = std::move(after);
    return {};
  }

  void write_groups() {
    status written;
    while (true) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return closing_ || !open_->waiting.empty(); });
      if (open_->waiting.empty()) return;
      const std::unique_ptr<group> taken = std::exchange(open_, std::make_unique<group>());
      lock.unlock();

      // Writing on after a failure would leave a gap in the offsets.
      if (written) written = db_->write(taken->changes);
      if (!written) {
        const std::lock_guard again(mutex_);
        health_ = written;
      }
      for (reply<void>& done : taken->waiting) done(written);
    }
  }

  const std::unique_ptr<rocks::database> db_;
  const v1::LogLayout layout_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<tail> tails_;
  std::unique_ptr<group> open_ = std::make_unique<group>();
  status health_;
  bool closing_ = false;
  std::jthread writer_;
};

result<v1::LogLayout> settle_layout(rocks::database& db) {
  v1::LogLayout layout;
  if (const auto stored = STET_TRY(db.get(layout_key))) {
    layout.ParseFromString(*stored);
    STET_TRY(check_layout(layout));
    return layout;
  }
  layout = new_layout();
  rocks::batch first;
  first.put(layout_key, layout.SerializeAsString());
  STET_TRY(db.write(first));
  return layout;
}

}  // namespace

result<std::unique_ptr<event_log>> open_embedded_log(const fs::path& folder) {
  auto db = STET_TRY(rocks::database::open(folder, rocks::durability::synced));
  v1::LogLayout layout = STET_TRY(settle_layout(*db));
  std::vector<std::uint64_t> ends;
  for (std::uint32_t partition = 0; partition < layout.partitions(); ++partition) {
    const auto last = STET_TRY(db->last_key(prefix_of(partition)));
    ends.push_back(last ? rocks::number_at(*last) + 1 : 0);
  }
  return std::make_unique<embedded_log>(std::move(db), std::move(layout), ends);
}

}  // namespace stet::events
