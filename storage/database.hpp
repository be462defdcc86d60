#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace rocksdb {
class WriteBatch;
}  // namespace rocksdb

/// The little of RocksDB that the embedded log and the projections need.
namespace stet::storage {

/// Changes that are applied all or not at all.
class batch {
 public:
  batch();
  ~batch();

  void put(std::string_view key, std::string_view content);
  void erase(std::string_view key);
  /// Keeps its memory for the next changes, unless these left most of it unused.
  void clear();

  /// A change that erases has no content.
  using visitor =
      std::function<void(std::string_view key, std::optional<std::string_view> content)>;
  void each(const visitor& visit) const;

 private:
  friend class rocksdb_database;
  std::unique_ptr<rocksdb::WriteBatch> changes_;
};

enum class durability : std::uint8_t {
  /// A write returns once it is on disk.
  synced,
  /// A crash may lose the latest writes, but never part of one, nor one before another it keeps.
  disposable,
};

/// Safe to use from many threads.
class database {
 public:
  static result<std::unique_ptr<database>> open(const fs::path& folder, durability kind);
  /// Opens a database and changes none of its files. `open` deletes those that it does not know.
  static result<std::unique_ptr<database>> open_to_read(const fs::path& folder);
  /// Makes a synced database of whatever can be read in a folder's files.
  static status repair(const fs::path& folder);
  virtual ~database() = default;

  virtual status write(const batch& changes) = 0;
  virtual result<std::optional<std::string>> get(std::string_view key) const = 0;

  /// Returns false to stop the scan.
  using visitor = std::function<result<bool>(std::string_view key, std::string_view content)>;

  /// Visits the keys that start with `prefix`, in order from `prefix + start`, as of one moment.
  /// The visitor gets them without the prefix.
  virtual status scan(std::string_view prefix, std::string_view start,
                      const visitor& visit) const = 0;

  /// The last key that starts with `prefix`, without it.
  virtual result<std::optional<std::string>> last_key(std::string_view prefix) const = 0;

  /// How many writes its files hold. It reads only their summaries.
  virtual result<std::uint64_t> count_writes() const { return UINT64_MAX; }
  /// Reads all of its tables, and fails if one is damaged.
  virtual status verify() const { return {}; }
  /// Fails once a read has met with damage.
  virtual status health() const { return {}; }
};

/// A number as eight bytes that sort as it does, and back from the start of a key.
std::string sortable(std::uint64_t number);
std::uint64_t number_at(std::string_view key);
inline constexpr std::size_t number_size = 8;

}  // namespace stet::storage
