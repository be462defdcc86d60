#pragma once

#include "base/text.hpp"
#include "formats/definition.hpp"
#include "os/system.hpp"
#include "services/cli/arguments/worker_flags.hpp"
#include "services/cli/follow/follow.hpp"
#include "services/cli/parser/syntax.hpp"
#include "services/cli/start/inputs.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {

/// The options of a command that starts a run.
struct start_options : follow_options, input_options {
  std::string file;
  std::string workspace;
  std::string id;
  /// The caller has made the checks of `preflight`.
  bool is_checked = false;
};

/// Adds the flags of the inputs, `--workspace`, `--id`, and the flags for following the run.
void add_start_flags(const syntax& command, start_options& options);

/// Gathers a run's inputs, stores its workspace and files, and returns the request that starts it.
result<v1::StartRequest> prepare_start(client::client& api, const start_options& options,
                                       const formats::loaded_workflow& loaded);

/// The first step of that: a request with the inputs and the worker, and as yet no files.
result<v1::StartRequest> begin_request(const client::client& api, const start_options& options,
                                       const workflow::model& flow);

/// Its last: stores the workflow and its `files`, and returns their two digests.
result<std::pair<std::string, std::string>> send_all(client::client& api,
                                                     const fs::path& workflow_folder,
                                                     const formats::loaded_workflow& loaded,
                                                     const workspace::hidden_folders& hidden);

/// Starts a run. `prepare` uploads what the store lacks, and makes the request.
result<v1::Run> start_run(client::client& api,
                          const std::function<result<v1::StartRequest>()>& prepare);

/// Returns the request that starts the team's published workflow `NAME` or `NAME@VERSION`.
result<v1::StartRequest> prepare_named_start(client::client& api, const start_options& options,
                                             const std::string& name);

/// Uploads a workflow and the files that its `files` key names, and returns their two digests.
result<std::pair<std::string, std::string>> send_workflow(client::client& api,
                                                          const std::string& file,
                                                          const formats::loaded_workflow& loaded);

struct published_workflow {
  v1::NamedWorkflow entry;
  v1::Definition definition;
  formats::workflow_ptr model;
};
/// Returns the team's workflow `NAME` or `NAME@VERSION`.
result<published_workflow> fetch_published(client::client& api, const std::string& name);

/// Sets the request id of a start or a fork, and says in the request whether the caller will be the
/// run's worker, and what kind of one.
template <class Request>
status describe_own_worker(const client::client& api, const follow_options& options,
                           Request& request) {
  request.set_request_id(os::random_hex());
  request.set_own_worker(api.server().local() != nullptr);
  request.set_works(options.work);
  if (request.own_worker() || request.works()) {
    *request.mutable_offers() = STET_TRY(worker_settings(api.server(), options)).serves.offers();
    for (v1::Label& each : STET_TRY(labels_of(options))) *request.add_labels() = std::move(each);
  } else if (!options.offers.empty() || !options.labels.empty() || !options.secrets.empty()) {
    return invalid(
        "--offers, --label and --secret describe a worker; on a shared server give them to `stet "
        "worker`, or add --work");
  }
  return {};
}

}  // namespace stet::cli
