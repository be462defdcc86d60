#pragma once

#include "services/client/transfer.hpp"
#include "services/workspace/git.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {

/// The user's repository, as a place that trees come from and go to. Nothing here changes its work
/// tree, its index or its `HEAD`.
class repository {
 public:
  /// The one that holds `folder`.
  static result<repository> find(const fs::path& folder);

  /// A git with the user's settings, at the top of the work tree.
  const workspace::git& git() const { return git_; }
  const fs::path& top() const { return top_; }
  /// The path from there to the folder: empty, or ending in a slash.
  const std::string& prefix() const { return prefix_; }

  /// The same repository, as if it had been found from that folder of it.
  result<repository> at(const std::string& prefix) const;

  /// The id of the commit that the user has named.
  result<std::string> commit_named(const std::string& revision) const;
  result<std::string> merge_base(const std::string& one, const std::string& other) const;
  /// The commit must be here, and the ancestor need not.
  result<bool> descends_from(const std::string& commit, const std::string& ancestor) const;

  /// Writes a commit's files into a new folder, as a checkout would have them, with those of each
  /// submodule that is filled in the work tree.
  status check_out(const std::string& commit, const fs::path& folder) const;

  /// The paths in which two commits differ. Nothing if other files may be checked out differently
  /// too, since a submodule or the attributes differ.
  result<std::optional<path_set>> changed_between(const std::string& one,
                                                  const std::string& other) const;
  /// Writes those of these files that the commit has, as `check_out` would.
  status check_out_some(const std::string& commit, const fs::path& folder,
                        const path_set& paths) const;

  /// Writes a commit as the user, and moves no branch.
  result<std::string> write_commit(const std::string& tree, const std::vector<std::string>& parents,
                                   const std::string& message) const;

  struct merged {
    std::string tree;
    /// If there are any, the tree has them marked.
    std::vector<std::string> conflicts;
  };
  /// Makes the change from one tree to another in a third, as a cherry-pick would.
  result<merged> merge(const std::string& before, const std::string& after,
                       const std::string& onto) const;

  /// The files in which `after` has such marks, and `before` has not.
  result<std::vector<std::string>> marked_conflicts(const std::string& before,
                                                    const std::string& after) const;

  /// A git whose index and work tree are those given, so that the attributes on disk do not count.
  result<workspace::git> git_apart(const fs::path& index, const fs::path& work_tree) const;

  /// The paths of a commit's submodules, with their commits.
  result<std::map<std::string, std::string>> submodules_of(const std::string& commit) const;

 private:
  explicit repository(fs::path top) : git_(workspace::git::of_user(top)), top_(std::move(top)) {}

  workspace::git git_;
  fs::path top_;
  std::string prefix_;
};

}  // namespace stet::workspace
