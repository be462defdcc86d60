#pragma once

#include "services/workspace/git_history.hpp"

namespace stet::workspace {

/// What is known of a folder's files, kept on disk for a later process.
struct manifest {
  std::string subject;
  by_path<known_file> files;
  git_history::saved_index index;
};

status write_manifest(const fs::path& file, const manifest& content);

/// None unless it is whole, and this build of Stet wrote it since the machine started.
std::optional<manifest> read_manifest(const fs::path& file);

}  // namespace stet::workspace
