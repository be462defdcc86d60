#pragma once

#include "services/workspace/git_history.hpp"
#include "services/workspace/setup_inputs.hpp"

namespace stet::workspace {

/// The one run of `setup` that made a checkout's products.
struct setup_origin {
  /// A digest of its command, its environment and how it was isolated. Empty if no other run may
  /// have the products.
  std::string recipe;
  std::string run;
  std::string salt;
  time_us time = 0;
};

/// What is known of a folder's files, kept on disk for a later process.
struct manifest {
  std::string subject;
  by_path<known_file> files;
  git_history::saved_index index;
  /// Where a checkout lay, since what `setup` made may have that path in it.
  std::string place;
  setup_origin setup;
  setup_inputs inputs;
  by_path<stamp> products;
};

status write_manifest(const fs::path& file, const manifest& content);

/// None unless it is whole, and this build of Stet wrote it since the machine started.
std::optional<manifest> read_manifest(const fs::path& file);

}  // namespace stet::workspace
