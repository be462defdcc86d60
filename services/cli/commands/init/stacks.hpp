#pragma once

#include "core/value/value.hpp"
#include "os/files.hpp"

/// Finds a repository's suites of tests, by the files in `starters/`.
namespace stet::cli {

struct suite {
  std::string stack;
  /// From the repository's root: empty, or ending in a slash.
  std::string folder;
  /// That of its lock file, where `setup` runs.
  std::string setup_folder;
  /// The keys of its stack's file, with those of its tool and its runner over them.
  value starter;
};

/// With a `stack`, only those of that kind, and one at the root if there is no sign of any.
result<std::vector<suite>> find_suites(const fs::path& root, const std::string& stack);

/// For `--test`.
result<suite> suite_of_command(const fs::path& root, const std::string& command);

}  // namespace stet::cli
