#include "services/cli/commands/changes/working_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {
namespace {

/// What tells a folder from an earlier one of the same name.
std::string identity_of(const fs::path& folder) {
  struct statx facts{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &facts) != 0) return "";
  return cat(facts.stx_ino, " ", facts.stx_btime.tv_sec, " ", facts.stx_btime.tv_nsec);
}

result<fs::path> note_for(const fs::path& folder) {
  return STET_TRY(home::find()).taken() /
         short_digest(digest_of(STET_TRY(os::full_path(folder)).native()));
}

}  // namespace

status note_taken(const fs::path& folder, const std::string& run, const std::string& tree) {
  const fs::path note = STET_TRY(note_for(folder));
  STET_TRY(os::make_private_folder(STET_TRY(home::find()).root()));
  STET_TRY(os::make_folders(note.parent_path()));
  for (const std::string& name : os::list_or_empty(note.parent_path())) {
    const std::string other = os::read_or_empty(note.parent_path() / name);
    if (!os::exists(split(other, '\0').front()))
      STET_TRY(os::remove_tree(note.parent_path() / name));
  }
  return os::write_file(note, cat(STET_TRY(os::full_path(folder)).native(), '\0', run, '\0', tree,
                                  '\0', identity_of(folder)));
}

result<std::string> tree_taken(const fs::path& folder, const std::string& run) {
  const std::string note = os::read_or_empty(STET_TRY(note_for(folder)));
  const std::vector<std::string_view> fields = split(note, '\0');
  if (fields.size() == 4 && fields[1] == run && fields[3] == identity_of(folder) &&
      !os::list_or_empty(folder).empty())
    return std::string(fields[2]);
  return invalid(plain_line(folder.native()), " is no folder that `stet checkout ", run,
                 " DIR` has written; make your edit in one, and do not move it");
}

result<workspace::snapshot> scan_for_run(client::client& api, const v1::Run& run,
                                         const std::string& tree, const fs::path& folder) {
  const auto [definition, flow] = STET_TRY(workflow_of(api, run));
  workspace::path_set paths;
  for (const subject::change& each :
       STET_TRY(client::remote_trees(api).diff(std::string(empty_digest), tree)))
    paths.insert(each.path);
  v1::Source unused;
  return workspace::scan_workspace(api, folder, *flow, definition.hidden(), unused,
                                   std::move(paths));
}

}  // namespace stet::cli
