#pragma once

#include <memory>

#include "os/mounts.hpp"
#include "services/workspace/scan.hpp"
#include "services/workspace/source_repository.hpp"

namespace stet::workspace {

/// How a task stands to the folder that its run was started from.
struct source_access {
  /// The checkout will be mounted in its place.
  bool is_covered = false;
  /// It is the folder of the worker's own user, so git may run there with its settings.
  bool is_trusted = false;
};

/// Gives a checkout a `.git` whose HEAD is a commit of the subject on top of the source's HEAD, and
/// does the same for each submodule.
///
/// The commits are made in a repository that no task sees, whose index is updated by difference.
/// A task gets a new `.git` that borrows its objects, so nothing done there lasts, and nothing is
/// ever written to the user's repository.
class git_history {
 public:
  /// `mount_points` may have to outlast this object, for a program that lives in the checkout.
  git_history(fs::path repository, fs::path work_tree, fs::path mount_points)
      : repository_(std::move(repository)),
        work_tree_(std::move(work_tree)),
        mount_points_(std::move(mount_points)) {}

  /// An index, which spares git the reading of every file, and the paths that it is wrong about.
  struct saved_index {
    std::string bytes;
    path_set stale;
  };
  saved_index save_index() const;
  /// Call it before the first `install`.
  void restore_index(saved_index saved);

  /// Notes that the index no longer describes `path`.
  void touch(const std::string& path) { stale_.insert(path); }

  /// Writes the `.git`. The work tree must hold `files`, which are the subject's, and no `.git`.
  status install(const v1::Checkout& plan, const std::string& subject,
                 const by_path<known_file>& files, source_access access);

  /// Adds the mounts that keep the source's objects in sight where its folder is covered.
  void add_mounts(std::vector<os::mount_step>& steps) const;

  /// Whether `install` makes a `.git` at that path.
  bool is_git_folder(std::string_view path) const;

 private:
  /// What one `install` is for, in all submodules alike.
  struct request {
    const std::string& subject;
    const by_path<known_file>& files;
    /// The folder in whose place the checkout will be mounted, if any.
    fs::path covered;
    bool may_push = false;
    bool trusts_source = false;
    bool may_filter = false;
  };
  struct submodule {
    std::string commit;
    /// Null for one that is empty in the source.
    std::unique_ptr<git_history> history;
  };

  git reader() const;
  git writer() const;
  git filtering_writer(const request& wanted) const;
  fs::path original_folder() const { return fs::path(source_.objects()).parent_path(); }
  status install(const request& wanted);
  status create(const request& wanted);
  status find_submodules();
  status index_against_parent(const request& wanted);
  void hand_down_stale_paths();
  result<path_set> remove_stale_entries(const request& wanted);
  status install_submodules(const request& wanted);
  status commit(const request& wanted);
  status write_git_folder(const request& wanted);

  const fs::path repository_;
  const fs::path work_tree_;
  const fs::path mount_points_;
  /// For a submodule, its path in the checkout, with a slash at its end.
  std::string prefix_;
  v1::Source source_;
  source_repository original_;
  by_path<submodule> submodules_;
  std::optional<os::mount_step> mount_;
  path_set stale_;
  std::optional<std::string> restored_index_;
  std::string parent_;
  std::string committed_subject_;
  std::string commit_;
};

}  // namespace stet::workspace
