#pragma once

#include "services/workspace/scan.hpp"

namespace stet::cli {

/// The tree that a user's folder has, by the run's rules. The files of `tree` count even where
/// git would ignore them. It stores nothing.
result<workspace::snapshot> scan_for_run(client::client& api, const v1::Run& run,
                                         const std::string& tree, const fs::path& folder);

/// Notes which of a run's trees a folder starts from, so that an edit there can be told from the
/// run's own later ones. The note is in the home, since the folder must hold the tree and no more.
status note_taken(const fs::path& folder, const std::string& run, const std::string& tree);

/// The tree of that note.
result<std::string> tree_taken(const fs::path& folder, const std::string& run);

}  // namespace stet::cli
