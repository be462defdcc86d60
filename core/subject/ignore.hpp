#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stet::subject {

/// The rules of .gitignore files. Paths are relative to the workspace.
class ignore_rules {
 public:
  /// Adds the file of `folder`, which is empty or ends in a slash. Later rules win.
  void add(std::string_view text, std::string_view folder);

  /// Adds a file from above the workspace, whose own path it sees as `prefix`.
  void add_outer(std::string_view text, std::string_view prefix);

  /// Judges the path itself: the caller knows whether a folder above it is ignored.
  bool ignores(std::string_view path, bool is_folder) const;

  /// For dropping a folder's rules on the way out of it.
  std::size_t size() const { return rules_.size(); }
  void truncate(std::size_t size) { rules_.resize(size); }

 private:
  struct rule {
    std::string glob;
    std::string folder;
    std::string prefix;
    bool negated = false;
    bool folders_only = false;
    bool anchored = false;
  };

  std::vector<rule> rules_;
};

/// Whether a name is one of the caches that tools leave behind, such as `__pycache__`.
bool is_cache(std::string_view name);

/// The file that a killed `apply` can leave. It counts as a cache.
inline constexpr std::string_view apply_slot = ".stet-apply";

}  // namespace stet::subject
