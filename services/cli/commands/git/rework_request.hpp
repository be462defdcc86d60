#pragma once

#include "services/cli/commands/git/run_change.hpp"
#include "services/cli/start/start_request.hpp"
#include "services/workspace/branch.hpp"

namespace stet::cli {

/// What a returned change's agent is to be told of its proof; nothing if it could mend none of
/// that.
result<std::optional<std::string>> fault_of(client::client& api, const v1::Landing& returned);

/// The state from which the change's workflow can go back to its agent. Empty if it has none.
result<std::string> way_back(client::client& api, const run_change& change);

/// Stores the branch's tree and the change merged onto it, and returns the request that starts the
/// rework. `asked` has its run, its state and that fault.
result<v1::StartRequest> prepare_rework(client::client& api, const start_options& options,
                                        const workspace::repository& home,
                                        const workspace::branch& target, const run_change& change,
                                        v1::ReworkRequest asked);

}  // namespace stet::cli
