#pragma once

#include "services/workspace/manifest.hpp"

namespace stet::workspace {

/// Checkouts that no run is using, so that the next run on the same folder writes only the files
/// that differ. Any number of processes may share one store, since a rename moves a checkout.
class spare_store {
 public:
  /// A checkout lies in a folder of `places` while it is in use, and in the same one each time.
  spare_store(fs::path root, fs::path places)
      : root_(std::move(root)), places_(std::move(places)) {}

  struct lease {
    fs::path folder;
    /// Shows that the folder is in use.
    os::descriptor lock;
    /// None for a new folder.
    std::optional<manifest> content;
  };

  /// Moves the newest spare with that key to its place, or else makes an empty folder.
  result<lease> take(const std::string& key) const;

  /// Moves `folder` into the store, and the oldest spares out if it is over its bounds.
  status keep(const std::string& key, const fs::path& folder, const manifest& content) const;

  void clear() const;
  /// Removes the checkouts of processes that have died.
  void remove_abandoned() const;

 private:
  void discard(const std::string& name) const;

  fs::path root_;
  fs::path places_;
};

}  // namespace stet::workspace
