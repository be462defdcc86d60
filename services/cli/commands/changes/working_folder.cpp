#include "services/cli/commands/changes/working_folder.hpp"

#include "base/digest.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {

result<workspace::snapshot> scan_for_run(client::client& api, const v1::Run& run,
                                         const fs::path& folder) {
  const auto [definition, flow] = STET_TRY(workflow_of(api, run));
  workspace::path_set paths;
  for (const subject::change& each :
       STET_TRY(client::remote_trees(api).diff(std::string(empty_digest), run.subject())))
    paths.insert(each.path);
  v1::Source unused;
  return workspace::scan_workspace(api, folder, *flow, definition.hidden(), unused,
                                   std::move(paths));
}

}  // namespace stet::cli
