#pragma once

#include "services/workspace/repository.hpp"

namespace stet::cli {

/// The commits of a repository as scratch folders, each written once.
class checked_out_commits {
 public:
  static result<checked_out_commits> of(const workspace::repository& home);

  result<fs::path> folder_of(const std::string& commit) const;

  /// Stores what a commit has in a folder of the repository, and gives its tree. It costs least
  /// after another of the same folder, as then only the difference is written.
  result<std::string> send(client::client& api, const std::string& commit, const fs::path& inside);

 private:
  checked_out_commits(const workspace::repository& home, os::scratch_folder scratch)
      : home_(home), scratch_(std::move(scratch)) {}

  result<std::string> send_whole(client::client& api, const std::string& commit,
                                 const fs::path& inside) const;
  result<std::string> send_difference(client::client& api, const std::string& commit,
                                      const workspace::path_set& paths) const;

  struct commit_folder {
    std::string commit;
    fs::path inside;

    auto operator<=>(const commit_folder&) const = default;
  };
  const workspace::repository& home_;
  os::scratch_folder scratch_;
  /// The tree of each that has been sent, and the latest of them.
  std::map<commit_folder, std::string> trees_;
  commit_folder last_;
};

}  // namespace stet::cli
