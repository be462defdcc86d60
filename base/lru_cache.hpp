#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <unordered_map>

namespace stet {

/// Keeps what was used most lately, up to a number of bytes. Its owner says what each entry takes.
template <class Value>
class lru_cache {
 public:
  explicit lru_cache(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  /// The value of a key, or null. The pointer lasts until the cache next changes.
  const Value* find(const std::string& key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return nullptr;
    if (found->second->bytes <= most_bytes_)
      entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->content;
  }

  /// Adds an entry, unless its key has one. An entry that is larger than the cache is the first to
  /// go, at the next `keep` or `trim`.
  void keep(const std::string& key, Value content, std::uint64_t bytes) {
    if (find(key) != nullptr) return;
    bytes += 2 * key.size() + bookkeeping_bytes;
    shrink_to(most_bytes_ - (bytes > most_bytes_ ? 0 : bytes));
    bytes_ += bytes;
    by_key_[key] = entries_.insert(bytes > most_bytes_ ? entries_.end() : entries_.begin(),
                                   {key, std::move(content), bytes});
  }

  void trim() { shrink_to(most_bytes_); }

  void clear() { *this = lru_cache(most_bytes_); }

 private:
  static constexpr std::uint64_t bookkeeping_bytes = 200;

  struct entry {
    std::string key;
    Value content;
    std::uint64_t bytes;
  };

  void shrink_to(std::uint64_t bytes) {
    for (; bytes_ > bytes; entries_.pop_back()) {
      bytes_ -= entries_.back().bytes;
      by_key_.erase(entries_.back().key);
    }
  }

  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  /// The latest first.
  std::list<entry> entries_;
  std::unordered_map<std::string, typename std::list<entry>::iterator> by_key_;
};

}  // namespace stet
