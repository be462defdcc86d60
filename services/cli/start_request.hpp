#pragma once

#include "formats/definition.hpp"
#include "services/cli/options.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// Gathers a run's inputs, stores its workspace and files, and gives the request that starts it.
result<v1::StartRequest> prepare_start(client::client& api, const options& given,
                                       const formats::loaded_workflow& loaded);

/// The same for a fork, which may go on with a newer workflow.
result<v1::ForkRequest> prepare_fork(client::client& api, const options& given,
                                     const formats::loaded_workflow* newer);

}  // namespace stet::cli
