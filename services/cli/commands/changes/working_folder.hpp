#pragma once

#include "services/workspace/scan.hpp"

namespace stet::cli {

/// The tree that a user's folder has, by the run's rules. The files of its subject count even where
/// git would ignore them. It stores nothing.
result<workspace::snapshot> scan_for_run(client::client& api, const v1::Run& run,
                                         const fs::path& folder);

}  // namespace stet::cli
