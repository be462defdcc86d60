#pragma once

#include "services/client/transfer.hpp"

namespace stet::workspace {

enum class patch_style : std::uint8_t {
  /// As git writes it, byte for byte.
  raw,
  /// It applies exactly and is safe to print: a file with control sequences goes in as binary.
  safe,
  /// For reading: binary files are only named. The caller makes the text safe.
  readable,
};

/// The changes as a patch in git's format.
result<std::string> make_patch(client::client& api, const std::vector<subject::change>& changes,
                               patch_style style);

struct applied {
  std::vector<std::string> written;
  /// Files that had changes of the user's own, which were kept.
  std::vector<std::string> merged;
  /// If any file conflicts, nothing has changed, unless that file was saved during the apply.
  std::vector<std::string> conflicts;
  /// Files that were left alone, since a program has them open for writing.
  std::vector<std::string> busy;
};

/// Makes the changes in a folder that may have moved on since. If any of them conflicts with what
/// is there, it makes none.
result<applied> apply_changes(client::client& api, const fs::path& folder,
                              const std::vector<subject::change>& changes);

/// Writes the `before` or the `after` sides of the changes into a new folder.
status write_side(client::client& api, const fs::path& folder, std::vector<subject::change> changes,
                  std::optional<subject::entry> subject::change::* side);

}  // namespace stet::workspace
