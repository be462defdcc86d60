#pragma once

#include <memory>

#include "os/files.hpp"

namespace stet::os {

/// Tells whether anything in a folder has changed, with no look at its files. It misses a write
/// through a hard link that lies outside.
class change_watch {
 public:
  /// Null if the tree has many folders, or this process many watches: the kernel rations both for
  /// each user, whose editor needs them too.
  static std::unique_ptr<change_watch> start(const fs::path& root);
  change_watch(const change_watch&) = delete;
  change_watch& operator=(const change_watch&) = delete;
  ~change_watch();

  bool has_seen_change() const;

 private:
  change_watch();

  descriptor events_;
};

}  // namespace stet::os
