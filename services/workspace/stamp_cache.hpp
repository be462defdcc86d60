#pragma once

#include "services/workspace/scan.hpp"

namespace stet::workspace {

/// The digests of the files in a user's folder, so that the next run reads only those that changed.
/// Any number of processes may share it.
class stamp_cache {
 public:
  /// Make it before the scan. With an empty `store` it knows and keeps nothing.
  stamp_cache(const fs::path& store, const fs::path& folder);

  const by_path<known_file>& files() const { return files_; }
  status update(by_path<known_file> scanned) const;

 private:
  fs::path file_;
  /// A file that changed after this could change again within one tick of the file system's clock.
  std::int64_t settled_ns_;
  by_path<known_file> files_;
};

}  // namespace stet::workspace
