#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/subject/ignore.hpp"
#include "services/client/transfer.hpp"

/// Folders on disk, as subjects.
namespace stet::workspace {

/// What `lstat` says of a file. While it stays the same, so does the content: no program can set a
/// file's change time.
struct stamp {
  std::uint32_t mode = 0;
  std::uint64_t size = 0;
  std::uint64_t inode = 0;
  std::int64_t changed_ns = 0;
  /// For the file systems that keep no true change time.
  std::int64_t modified_us = 0;

  bool operator==(const stamp&) const = default;
  bool is_folder() const;
  bool is_file() const;
  bool is_link() const;
};

/// A path's stamp, which is empty if nothing is there. `stamp_in` starts from an open folder.
stamp stamp_of(const fs::path& path);
stamp stamp_in(int folder, const std::string& path);

struct folder_item {
  /// Relative to the root that was listed.
  std::string path;
  stamp seen;

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
};

/// Lists `folder`, a path below `root` that is empty or ends in a slash.
result<std::vector<folder_item>> list_items(const fs::path& root, const std::string& folder);

/// A file or a link as it would stand in a tree; none for anything else.
result<std::optional<subject::entry>> entry_of(const fs::path& path, const stamp& seen);

struct known_file {
  subject::entry entry;
  stamp seen;

  bool operator==(const known_file&) const = default;
};

template <class T>
using by_path = std::map<std::string, T, std::less<>>;
using path_set = std::set<std::string, std::less<>>;

/// Whether a sorted map or set has a path inside `folder`.
template <class Paths>
bool has_below(const Paths& paths, const std::string& folder) {
  const std::string prefix = folder + "/";
  const auto next = paths.lower_bound(prefix);
  if (next == paths.end()) return false;
  if constexpr (requires { next->first; }) {
    return next->first.starts_with(prefix);
  } else {
    return next->starts_with(prefix);
  }
}

/// Which of a folder's new files join the subject.
struct inclusion_rules {
  subject::ignore_rules ignored;
  /// Paths that join whatever the rules say.
  path_set tracked;
  /// Leaves out more than .gitignore and the caches.
  std::function<bool(const folder_item&)> also_left_out;
  /// Every file joins.
  bool takes_all = false;
};

struct snapshot {
  std::string digest;
  /// The differences from the known tree.
  std::vector<subject::change> changes;
  /// The changed files and folders, to be stored before anything names the digest.
  client::parcels parcels;
  /// The new paths that only .gitignore has left out. A folder's ends in a slash.
  std::vector<std::string> ignored;
};

/// Finds how `root` differs from the tree `known_digest`, whose files are `known`, and brings those
/// up to date. It reads only the files whose stamps have changed. A known file always counts;
/// one that was `read_before` need not be read again, but counts only by the rules.
result<snapshot> take_snapshot(const fs::path& root, const std::string& known_digest,
                               by_path<known_file>& known, inclusion_rules rules,
                               subject::forest& trees, const limits& bounds,
                               const by_path<known_file>& read_before = {});

/// A snapshot of every file in a folder, whatever any rule says.
result<snapshot> snapshot_of_all(const fs::path& root, subject::forest& trees,
                                 const limits& bounds);

subject::ignore_rules outer_rules_of(const v1::Source& source);

/// Whether a folder is one that a tool has made: an environment, or the products of a build.
bool is_tools_folder(const fs::path& folder);

/// Whether it is a folder in which Cargo names its builds by a hash, and checks them before each
/// use; and whether it is a `target` or a profile, which hold such folders, or what marks a
/// `target`.
bool is_cargo_cache(const fs::path& path);
bool leads_to_cargo_cache(const fs::path& path);

/// The regular files that match a glob.
result<std::vector<folder_item>> find_files(const fs::path& root, const std::string& glob);

}  // namespace stet::workspace
