#include "storage/database.hpp"

#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>

#include <atomic>

#include "base/text.hpp"

namespace stet::storage {
namespace {

/// RocksDB's own log is long, and only one more thing to fail on a full disk.
struct null_logger final : rocksdb::Logger {
  null_logger() : Logger(rocksdb::FATAL_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

/// A key's first two names, each of which ends in a NUL. With a filter on these, a scan within one
/// run opens only the tables that have some of it.
struct first_two_names final : rocksdb::SliceTransform {
  /// Zero if it has fewer.
  static std::size_t length_in(std::string_view key) {
    const std::size_t first = key.find('\0');
    return first == std::string_view::npos ? 0 : key.find('\0', first + 1) + 1;
  }

  const char* Name() const override { return "stet.FirstTwoNames"; }
  bool InDomain(const rocksdb::Slice& key) const override {
    return length_in(key.ToStringView()) > 0;
  }
  rocksdb::Slice Transform(const rocksdb::Slice& key) const override {
    return {key.data(), length_in(key.ToStringView())};
  }
};

rocksdb::Options options_for(durability kind) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.info_log = std::make_shared<null_logger>();
  options.allow_fallocate = false;
  options.max_open_files = 256;
  // Or the log's next sync would wait for all of a new table to reach the disk.
  options.bytes_per_sync = 256 * kib;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.compression = rocksdb::kLZ4Compression;
  // The owner reopens the database after a fault, when it knows what was acknowledged.
  options.max_bgerror_resume_count = 0;
  // This also bounds what a restart must replay.
  options.write_buffer_size = 16 * mib;
  options.max_write_buffer_number = 4;
  // A key mostly follows the last one of its index, or of its partition of the log.
  options.memtable_insert_with_hint_prefix_extractor.reset(
      rocksdb::NewCappedPrefixTransform(kind == durability::synced ? 1 + number_size : 1));
  options.allow_concurrent_memtable_write = false;
  // Both stores mostly grow, so rewriting little matters more than reclaiming space soon.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.level0_file_num_compaction_trigger = 12;
  options.level0_slowdown_writes_trigger = 48;
  options.level0_stop_writes_trigger = 64;
  rocksdb::BlockBasedTableOptions table;
  table.block_size = 16 * kib;
  if (kind == durability::synced) {
    // The default would quietly drop acknowledged writes that follow a damaged one.
    options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  } else {
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    options.prefix_extractor = std::make_shared<first_two_names>();
    // Every new run and request is first looked for in vain.
    options.memtable_prefix_bloom_size_ratio = 0.02;
    options.memtable_whole_key_filtering = true;
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

status checked(const rocksdb::Status& outcome, const fs::path& folder) {
  if (outcome.ok()) return {};
  const std::string cause = plain_line(outcome.ToString());
  if (outcome.IsNoSpace() || cause.find("No space left") != std::string::npos) {
    return os::system_error("write", folder, ENOSPC);
  }
  return fail(outcome.IsCorruption() ? errc::data_loss : errc::unavailable, "the database in ",
              plain_line(folder.native()), " failed: ", cause);
}

/// The first key after all those that start with `prefix`; empty if there is none.
std::string after_all(std::string_view prefix) {
  std::string bound(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (!bound.empty()) ++bound.back();
  return bound;
}

/// An iterator that stays within a prefix.
class cursor {
 public:
  enum class direction : std::uint8_t { forward, backward };

  cursor(rocksdb::DB& db, std::string_view prefix, direction way)
      : end_(after_all(prefix)), lower_(prefix), upper_(end_) {
    rocksdb::ReadOptions options;
    options.total_order_seek =
        way == direction::backward || first_two_names::length_in(prefix) == 0;
    options.iterate_lower_bound = &lower_;
    if (!end_.empty()) options.iterate_upper_bound = &upper_;
    at_.reset(db.NewIterator(options));
  }

  rocksdb::Iterator* operator->() const { return at_.get(); }
  std::string_view key() const { return at_->key().ToStringView().substr(lower_.size()); }

 private:
  std::string end_;
  rocksdb::Slice lower_;
  rocksdb::Slice upper_;
  std::unique_ptr<rocksdb::Iterator> at_;
};

}  // namespace

batch::batch() : changes_(std::make_unique<rocksdb::WriteBatch>()) {}
batch::~batch() = default;

void batch::put(std::string_view key, std::string_view content) { changes_->Put(key, content); }
void batch::erase(std::string_view key) { changes_->Delete(key); }

void batch::clear() {
  if (changes_->Data().capacity() > std::max<std::size_t>(changes_->GetDataSize() * 8, 64 * kib)) {
    changes_ = std::make_unique<rocksdb::WriteBatch>();
  } else {
    changes_->Clear();
  }
}

void batch::each(const visitor& visit) const {
  struct reader final : rocksdb::WriteBatch::Handler {
    explicit reader(const visitor& target) : receiver(target) {}
    void Put(const rocksdb::Slice& key, const rocksdb::Slice& content) override {
      receiver(key.ToStringView(), content.ToStringView());
    }
    void Delete(const rocksdb::Slice& key) override { receiver(key.ToStringView(), std::nullopt); }
    const visitor& receiver;
  } changes(visit);
  changes_->Iterate(&changes);
}

class rocksdb_database final : public database {
 public:
  rocksdb_database(rocksdb::DB* opened, fs::path folder, durability kind)
      : db_(opened), folder_(std::move(folder)), kind_(kind) {}

  status write(const batch& changes) override {
    rocksdb::WriteOptions options;
    options.sync = kind_ == durability::synced;
    options.disableWAL = kind_ == durability::disposable;
    return checked(db_->Write(options, changes.changes_.get()), folder_);
  }

  result<std::optional<std::string>> get(std::string_view key) const override {
    std::string content;
    const rocksdb::Status outcome = db_->Get({}, key, &content);
    if (outcome.IsNotFound()) return std::nullopt;
    STET_TRY(as_read(outcome));
    return content;
  }

  status scan(std::string_view prefix, std::string_view start,
              const visitor& visit) const override {
    const cursor at(*db_, prefix, cursor::direction::forward);
    for (at->Seek(cat(prefix, start)); at->Valid(); at->Next()) {
      if (!STET_TRY(visit(at.key(), at->value().ToStringView()))) break;
    }
    return as_read(at->status());
  }

  result<std::optional<std::string>> last_key(std::string_view prefix) const override {
    const cursor at(*db_, prefix, cursor::direction::backward);
    at->SeekToLast();
    STET_TRY(as_read(at->status()));
    if (!at->Valid()) return std::nullopt;
    return std::string(at.key());
  }

  result<std::uint64_t> count_writes() const override {
    rocksdb::TablePropertiesCollection tables;
    STET_TRY(checked(db_->GetPropertiesOfAllTables(&tables), folder_));
    std::uint64_t count = 0;
    for (const auto& entry : tables) count += entry.second->num_entries;
    for (const char* part :
         {"rocksdb.num-entries-active-mem-table", "rocksdb.num-entries-imm-mem-tables"}) {
      if (std::uint64_t more = 0; db_->GetIntProperty(part, &more)) count += more;
    }
    return count;
  }

  status verify() const override { return checked(db_->VerifyChecksum(), folder_); }

  status health() const override {
    return is_damaged_ ? fail(errc::data_loss, plain_line(folder_.native()), " is damaged")
                       : status();
  }

 private:
  /// What is disposable is about to be made anew, so the caller need only try again.
  status as_read(const rocksdb::Status& outcome) const {
    status read = checked(outcome, folder_);
    if (!outcome.IsCorruption() || kind_ != durability::disposable) return read;
    is_damaged_ = true;
    return error{errc::unavailable, read.failure().message};
  }

  mutable std::atomic<bool> is_damaged_ = false;
  const std::unique_ptr<rocksdb::DB> db_;
  const fs::path folder_;
  const durability kind_;
};

result<std::unique_ptr<database>> database::open(const fs::path& folder, durability kind) {
  STET_TRY(os::make_private_folder(folder));
  rocksdb::DB* opened = nullptr;
  STET_TRY(checked(rocksdb::DB::Open(options_for(kind), folder, &opened), folder));
  auto made = std::make_unique<rocksdb_database>(opened, folder, kind);
  if (kind == durability::synced) STET_TRY(os::sync(folder.parent_path()));
  return made;
}

result<std::unique_ptr<database>> database::open_to_read(const fs::path& folder) {
  rocksdb::Options options = options_for(durability::synced);
  options.create_if_missing = false;
  rocksdb::DB* opened = nullptr;
  STET_TRY(checked(rocksdb::DB::OpenForReadOnly(options, folder, &opened), folder));
  return std::make_unique<rocksdb_database>(opened, folder, durability::synced);
}

status database::repair(const fs::path& folder) {
  return checked(rocksdb::RepairDB(folder, options_for(durability::synced)), folder);
}

std::string sortable(std::uint64_t number) {
  std::string bytes(number_size, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, number >>= 8U) {
    *byte = static_cast<char>(number);
  }
  return bytes;
}

std::uint64_t number_at(std::string_view key) {
  std::uint64_t number = 0;
  for (const char byte : key.substr(0, number_size)) {
    number = number << 8U | static_cast<unsigned char>(byte);
  }
  return number;
}

}  // namespace stet::storage
