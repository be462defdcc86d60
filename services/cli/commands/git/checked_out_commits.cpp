#include "services/cli/commands/git/checked_out_commits.hpp"

#include "base/text.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {

result<checked_out_commits> checked_out_commits::of(const workspace::repository& home) {
  return checked_out_commits(home, STET_TRY(os::scratch_folder::make()));
}

result<fs::path> checked_out_commits::folder_of(const std::string& commit) const {
  const fs::path folder = scratch_.path() / commit;
  if (!os::exists(folder)) STET_TRY(home_.check_out(commit, folder));
  return folder;
}

result<std::string> checked_out_commits::send(client::client& api, const std::string& commit,
                                              const fs::path& inside) const {
  const fs::path root = STET_TRY(folder_of(commit));
  const fs::path folder = STET_TRY(os::full_path(root / inside));
  if (folder != STET_TRY(os::full_path(root)) / inside && !inside.empty())
    return invalid("the workspace ", plain_line(inside.native()), " is a link in ", commit);
  STET_TRY(os::make_folders(folder));
  return workspace::send_folder(api, folder);
}

}  // namespace stet::cli
