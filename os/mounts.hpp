#pragma once

#include <vector>

#include "os/files.hpp"

namespace stet::os {

/// One change to how a process sees the machine's files.
struct mount_step {
  enum class kind : char {
    bind = 'b',
    read_only = 'r',
    /// Shows the sources, the first on top, and keeps what is written in `upper`.
    overlay = 'o',
    empty_folder = 'e',
    /// Shows again what an earlier step has mounted on the source.
    repeat = 'a',
  };

  kind type = kind::bind;
  /// It is made if it is not there.
  fs::path target;
  /// Each is looked up before the first step, but for `repeat`, so no step hides a later one's.
  std::vector<fs::path> sources;
  /// For an overlay: two folders on one file system, of which `work` must be new.
  fs::path upper;
  fs::path work;
  /// Where the file systems allow no overlay, this is shown instead, read-only. It may be empty.
  fs::path fallback;
};

/// Makes an overlay's source in which each of these paths hides that of the sources below it.
status make_whiteouts(const fs::path& layer, const std::vector<std::string>& paths);

/// Moves this process, which must have one thread, into a mount namespace with these mounts.
status enter_mounts(const std::vector<mount_step>& steps);

}  // namespace stet::os
