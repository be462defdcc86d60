#pragma once

#include <set>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace stet::storage {

/// What this node has put in the store lately, so that a sweep can find what no event came to name.
/// A listing of the store would not do: another log may share it. Safe to use from many threads.
class upload_notes {
 public:
  /// With no folder it keeps no notes.
  explicit upload_notes(fs::path folder = {}) : folder_(std::move(folder)) {}

  /// Notes stored artifacts, unsynced: a note that is lost only leaves an artifact in the store.
  void add(const std::string& team, const std::vector<std::string>& digests) const;

  /// Whether the team has notes that are over a day old.
  bool has_old(const std::string& team) const;

  struct old_notes {
    /// The noted artifacts, less those that have been stored again since.
    std::set<std::string> digests;
    /// The notes' files, for the caller to remove once it has dealt with `digests`.
    std::vector<fs::path> files;
  };
  result<old_notes> read_old(const std::string& team) const;

 private:
  std::vector<fs::path> files_of(const std::string& team) const;

  fs::path folder_;
};

}  // namespace stet::storage
