#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/result.hpp"

/// A subject is a Merkle tree with one artifact for each folder and file, so storing or comparing
/// one costs in proportion to what changed. As in git, an empty folder is no part of it.
namespace stet::subject {

struct entry {
  enum class kind : char { file = 'f', executable = 'x', link = 'l', folder = 'd' };

  kind type = kind::file;
  /// The digest of a file or a folder; the target of a link.
  std::string content;
  std::uint64_t size = 0;

  bool operator==(const entry&) const = default;
};

using folder = std::map<std::string, entry>;

/// A file or a link that differs between two trees. A side that lacks it is empty.
struct change {
  std::string path;
  std::optional<entry> before;
  std::optional<entry> after;
};

std::string encode(const folder& entries);

/// Refuses names that could lead a checkout astray, such as `..` and `.git`.
result<folder> decode(std::string_view bytes);

/// Reads, compares and makes trees, and remembers the folders that it has met. For one thread.
class forest {
 public:
  using fetcher = std::function<result<std::string>(const std::string& digest)>;

  explicit forest(fetcher fetch) : fetch_(std::move(fetch)) {}

  /// The changes from one tree to another, in the order of their paths.
  result<std::vector<change>> diff(const std::string& from, const std::string& to);

  /// The digest of `root` with each change's `after` side in place.
  result<std::string> patch(const std::string& root, const std::vector<change>& changes);

  /// The encoded folders that `patch` has made since the last call. The caller stores them.
  std::vector<std::string> take_new_folders() { return std::exchange(made_, {}); }

  result<std::optional<entry>> find(const std::string& root, std::string_view path);

  /// Whether following the link at `path`, and the links that it meets, steps out of the tree.
  result<bool> leads_outside(const std::string& root, std::string_view path);

 private:
  struct edit {
    std::string_view path;
    const std::optional<entry>* after;
  };

  result<const folder*> open(const std::string& digest);
  status compare(const entry* before, const entry* after, const std::string& path,
                 std::vector<change>& found);
  result<std::string> apply(const std::string& digest, const std::vector<edit>& edits);

  fetcher fetch_;
  std::unordered_map<std::string, folder> known_;
  std::vector<std::string> made_;
};

}  // namespace stet::subject
