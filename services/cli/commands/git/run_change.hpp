#pragma once

#include "services/workspace/tree_editor.hpp"

namespace stet::cli {

/// An accepted run's work, in git's terms.
struct run_change {
  /// Its source's commit is empty if the repository had none yet.
  v1::RunStarted origin;
  /// The states that it went through, the latest last.
  std::vector<std::string> states;
  /// For a rework: the paths that conflicted, and that it has left as they were merged.
  std::vector<std::string> unresolved;
  /// The trees that it started from and was accepted on.
  std::string before;
  std::string after;
  bool had_uncommitted = false;
  /// With the trailer that names the run.
  std::string message;

  /// The folder of the repository that it worked on.
  const std::string& prefix() const { return origin.source().prefix(); }
};

/// Fails for a run that is not accepted, or is a child.
result<v1::Run> get_accepted_run(client::client& api, const std::string& id);

/// The repository here, or else the one that a local run started from.
result<workspace::repository> repository_for(const client::client& api, const v1::Run& run);

/// Makes the change in another tree. A conflict that a rework has left is still one.
result<workspace::repository::merged> merge_change(const workspace::repository& home,
                                                   const run_change& change,
                                                   const std::string& onto);

/// Writes runs' trees into the repository. Runs in a row on one base share the work.
class change_reader {
 public:
  change_reader(client::client& api, const workspace::repository& home) : api_(api), home_(home) {}

  result<run_change> read(const v1::Run& run);

 private:
  client::client& api_;
  const workspace::repository& home_;
  /// What `editor_` was opened for.
  std::string base_;
  std::unique_ptr<workspace::tree_editor> editor_;
};

}  // namespace stet::cli
