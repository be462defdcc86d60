#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// Starts a run and sees it through, or detaches from it. Gives the exit code of `stet run`.
result<int> start_run(client::client& api, const options& given, const v1::StartRequest& request);

}  // namespace stet::cli
