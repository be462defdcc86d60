#pragma once

#include "core/workflow/model.hpp"
#include "services/client/client.hpp"

namespace stet::workspace {

/// Copies the user's folder, as it is now, into the server's store as a run's base, and says in the
/// request where it came from. It writes nothing to the folder.
status send_base(client::client& api, const fs::path& folder, const workflow::model& flow,
                 v1::StartRequest& request);

/// The same for the workflow's `files`, which lie in `folder`. Gives their tree, if it has any.
result<std::string> send_files(client::client& api, const fs::path& folder,
                               const workflow::model& flow);

}  // namespace stet::workspace
