#pragma once

#include "services/workspace/repository.hpp"

namespace stet::cli {

/// An accepted run's work, in git's terms.
struct run_change {
  /// Empty if the repository had no commit yet.
  std::string base_commit;
  /// The folder of the repository that it worked on.
  std::string prefix;
  /// The trees that it started from and was accepted on.
  std::string before;
  std::string after;
  bool had_uncommitted = false;
  /// With the trailer that names the run.
  std::string message;
};

/// Fails for a run that is not accepted, or is a child.
result<v1::Run> get_accepted_run(client::client& api, const std::string& id);

/// The repository here, or else the one that a local run started from.
result<workspace::repository> repository_for(const client::client& api, const v1::Run& run);

/// Writes the two trees into the repository.
result<run_change> change_of(client::client& api, const v1::Run& run,
                             const workspace::repository& home);

}  // namespace stet::cli
