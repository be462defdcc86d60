#pragma once

#include "services/workspace/manifest.hpp"

namespace stet::workspace {

/// Checkouts that no run is using, so that the next run on the same folder writes only the files
/// that differ. Any number of processes may share one store, since a rename moves a checkout.
class spare_store {
 public:
  explicit spare_store(fs::path root) : root_(std::move(root)) {}

  /// Moves the newest spare with that key to `folder`, which must not exist.
  std::optional<manifest> take(const std::string& key, const fs::path& folder) const;

  /// Moves `folder` into the store, and the oldest spares out if it is over its bounds.
  status keep(const std::string& key, const fs::path& folder, const manifest& content) const;

  void clear() const;

 private:
  void discard(const std::string& name) const;

  fs::path root_;
};

}  // namespace stet::workspace
