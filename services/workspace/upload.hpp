#pragma once

#include "core/workflow/model.hpp"
#include "services/workspace/scan.hpp"

namespace stet::workspace {

using hidden_folders = google::protobuf::RepeatedPtrField<v1::HiddenFolder>;

/// Finds the tree that a run would start from in the user's folder, and stores nothing.
result<snapshot> scan_workspace(client::client& api, const fs::path& folder,
                                const workflow::model& flow, const hidden_folders& hidden,
                                v1::Source& source, path_set also_tracked = {});

/// Stores every file in a folder, and returns their tree.
result<std::string> send_folder(client::client& api, const fs::path& folder);

/// Copies the user's folder, as it is now, into the server's store as a run's base, and says in the
/// request where it came from. It writes nothing to the folder.
status send_base(client::client& api, const fs::path& folder, const workflow::model& flow,
                 const hidden_folders& hidden, v1::StartRequest& request);

/// Uploads the workflow's `files`, which lie in `folder`. Returns their tree, or empty for none.
result<std::string> send_files(client::client& api, const fs::path& folder,
                               const workflow::model& flow, const hidden_folders& hidden);

/// Uploads the workflow's hidden folders, whose paths start from `workflow_folder`. It fails if an
/// agent could read one some other way.
result<hidden_folders> send_hidden(client::client& api, const fs::path& workflow_folder,
                                   const workflow::model& flow);

}  // namespace stet::workspace
