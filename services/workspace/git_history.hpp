#pragma once

#include <string>

#include "services/workspace/git.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {

/// Gives a checkout a `.git` whose HEAD is a commit of the subject on top of the source's HEAD.
///
/// The commits are made in a repository that no task sees, whose index is updated by difference.
/// A task gets a new `.git` that borrows its objects, so nothing done there lasts, and nothing is
/// ever written to the user's repository.
class git_history {
 public:
  git_history(fs::path repository, fs::path work_tree)
      : repository_(std::move(repository)), work_tree_(std::move(work_tree)) {}

  /// Notes that the index no longer describes `path`.
  void touch(const std::string& path) { stale_.insert(path); }

  /// Writes the `.git`. The work tree must hold `files`, which are the subject's, and no `.git`.
  status install(const v1::Source& source, const std::string& subject,
                 const by_path<known_file>& files);

 private:
  git writer() const;
  status create(const v1::Source& source);
  status update_index(std::vector<std::string> flags, const path_set& paths) const;
  status commit(const std::string& subject, const by_path<known_file>& files);

  const fs::path repository_;
  const fs::path work_tree_;
  path_set stale_;
  std::string parent_;
  std::string tags_;
  std::string committed_subject_;
  std::string commit_;
};

}  // namespace stet::workspace
