#pragma once

#include "services/workspace/scan.hpp"

namespace stet::workspace {

/// What `setup` has looked at, and what it found. While it would find the same, it need not run.
struct setup_inputs {
  /// By path: a full one outside the checkout, and one that starts with `./` in the subject. For a
  /// folder that was listed, the path ends in a slash.
  by_path<std::string> found;

  /// Notes what is at each path now.
  void take_stock(const by_path<known_file>& subject);
  bool are_unchanged(const by_path<known_file>& subject) const;

  /// Whether `setup` has looked at that file of the subject, or seen its name.
  bool has(const std::string& path) const {
    return found.contains("./" + path) ||
           found.contains("./" + path.substr(0, path.rfind('/') + 1));
  }
};

/// Whether a file is as it was. A new hard link to it moves its change time, and is no change:
/// package managers link each install to their stores.
bool is_unchanged(const fs::path& path, const stamp& was);

}  // namespace stet::workspace
