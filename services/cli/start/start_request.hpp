#pragma once

#include "formats/definition.hpp"
#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

/// Gathers a run's inputs, stores its workspace and files, and gives the request that starts it.
result<v1::StartRequest> prepare_start(client::client& api, const options& given,
                                       const formats::loaded_workflow& loaded);

/// The same for the team's workflow that `--workflow` names.
result<v1::StartRequest> prepare_named_start(client::client& api, const options& given);

/// Stores a workflow and its `files`, and gives the digests of the two.
result<std::pair<std::string, std::string>> send_workflow(client::client& api,
                                                          const std::string& file,
                                                          const formats::loaded_workflow& loaded);

/// By `NAME` or `NAME@VERSION`.
struct published {
  v1::NamedWorkflow entry;
  v1::Definition definition;
  formats::workflow_ptr model;
};
result<published> fetch_published(client::client& api, const std::string& named);

/// From `--inputs` and `-i`, with no defaults filled in.
result<value> gather_input(const options& given, const workflow::model& flow, const limits& bounds);

/// The same as the first for a fork, which may go on with a newer workflow.
result<v1::ForkRequest> prepare_fork(client::client& api, const options& given,
                                     const formats::loaded_workflow* newer);

}  // namespace stet::cli
