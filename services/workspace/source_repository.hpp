#pragma once

#include "services/workspace/git.hpp"

namespace stet::workspace {

/// What a task's git is told of the repository that the run was started from.
struct source_repository {
  /// The lines of `packed-refs`: branches, remotes' refs and tags.
  std::string refs;
  /// Who commits, and what it takes to read and write the same files.
  git_settings settings;
  /// Where a shallow clone's history ends.
  std::string shallow;
  std::string excludes;

  static source_repository read(const v1::Source& source);

  /// Whether git stores some files otherwise than they lie on disk, if attributes say nothing.
  bool converts_line_ends() const;

  /// The settings of a task, whose pushes go nowhere unless it `may_push`.
  git_settings settings_for(bool may_push) const;
};

}  // namespace stet::workspace
