#include "services/cli/commands/git/checked_out_commits.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {

result<checked_out_commits> checked_out_commits::of(const workspace::repository& home) {
  return checked_out_commits(home, STET_TRY(os::scratch_folder::make()));
}

result<fs::path> checked_out_commits::folder_of(const std::string& commit) const {
  fs::path folder = scratch_.path() / commit;
  if (!os::exists(folder)) STET_TRY(home_.check_out(commit, folder));
  return folder;
}

result<std::string> checked_out_commits::send_whole(client::client& api, const std::string& commit,
                                                    const fs::path& inside) const {
  const fs::path root = STET_TRY(folder_of(commit));
  const fs::path folder = STET_TRY(os::full_path(root / inside));
  if (folder != STET_TRY(os::full_path(root)) / inside && !inside.empty())
    return invalid("the workspace ", plain_line(inside.native()), " is a link in ", commit);
  STET_TRY(os::make_folders(folder));
  return workspace::send_folder(api, folder);
}

result<std::string> checked_out_commits::send_difference(client::client& api,
                                                         const std::string& commit,
                                                         const workspace::path_set& paths) const {
  const os::scratch_folder some = STET_TRY(os::scratch_folder::make());
  STET_TRY(home_.check_out_some(commit, some.path(), paths));
  STET_TRY(os::make_folders(some.path() / last_.inside));
  const std::string written = STET_TRY(workspace::send_folder(api, some.path() / last_.inside));
  subject::forest trees = client::remote_trees(api);
  const std::string prefix = last_.inside.empty() ? "" : last_.inside.native() + "/";
  std::vector<subject::change> gone;
  for (const std::string& path : paths) {
    if (path.starts_with(prefix)) gone.push_back({.path = path.substr(prefix.size())});
  }
  const std::string rest = STET_TRY(trees.patch(trees_.at(last_), gone));
  std::string tree =
      STET_TRY(trees.patch(rest, STET_TRY(trees.diff(std::string(empty_digest), written))));
  client::parcels folders;
  client::add_new_folders(trees, folders);
  STET_TRY(client::upload(api, folders));
  return tree;
}

result<std::string> checked_out_commits::send(client::client& api, const std::string& commit,
                                              const fs::path& inside) {
  if (const auto known = trees_.find({commit, inside}); known != trees_.end()) return known->second;
  std::optional<workspace::path_set> paths;
  if (!last_.commit.empty() && last_.inside == inside)
    paths = STET_TRY(home_.changed_between(last_.commit, commit));
  // The folder itself may have become a link, or a file.
  for (fs::path at = inside; paths && !at.empty(); at = at.parent_path()) {
    if (paths->contains(at.native())) paths.reset();
  }
  std::string tree =
      STET_TRY(paths ? send_difference(api, commit, *paths) : send_whole(api, commit, inside));
  last_ = {commit, inside};
  trees_[last_] = tree;
  return tree;
}

}  // namespace stet::cli
