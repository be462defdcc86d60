#pragma once

#include "core/value/value.hpp"
#include "os/files.hpp"

/// Finds a repository's suites of tests, by the files in `starters/`.
namespace stet::cli {

struct suite {
  std::string stack;
  /// The suite's folder, from the repository's root: empty, or ending in a slash.
  std::string folder;
  /// The folder of its lock file, where `setup` runs.
  std::string setup_folder;
  /// The keys of its stack's file, with those of its tool and its runner over them.
  value starter;
};

/// Returns the suites under `root`. With a `stack` it returns only that stack's, and one at the
/// root if there is no sign of any.
result<std::vector<suite>> find_suites(const fs::path& root, const std::string& stack);

/// Returns the suite that the command of `--test` stands for.
result<suite> suite_of_command(const fs::path& root, const std::string& command);

}  // namespace stet::cli
