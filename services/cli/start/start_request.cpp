#include "services/cli/start/start_request.hpp"

#include "core/value/json.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/cli/start/preflight.hpp"
#include "services/workspace/upload.hpp"

namespace stet::cli {
namespace {

result<fs::path> folder_of(const std::string& file) {
  return os::full_path(fs::path(".") / fs::path(file).parent_path());
}

/// As an artifact it can be as large as the `workflow` limit allows, whatever a message may be.
result<std::string> send_definition(client::client& api, const fs::path& workflow_folder,
                                    const formats::loaded_workflow& loaded,
                                    const workspace::hidden_folders& hidden) {
  v1::Definition pinned = loaded.definition;
  *pinned.mutable_hidden() = hidden;
  for (v1::Definition::File& file : *pinned.mutable_files()) {
    if (const auto child = loaded.children.find(file.path()); child != loaded.children.end())
      file.set_tree(STET_TRY(workspace::send_files(
          api, (workflow_folder / file.path()).parent_path(), *child->second, hidden)));
  }
  const std::string definition = pinned.SerializeAsString();
  std::string digest = digest_of(definition);
  // A server that remembers the workflow would not notice that its copy is damaged.
  STET_TRY(client::upload(api, {{digest, {.size = definition.size(), .bytes = definition}}}, true));
  return digest;
}

status send_workspace(client::client& api, const start_options& options,
                      const workflow::model& flow, const fs::path& workflow_folder,
                      const workspace::hidden_folders& hidden, v1::StartRequest& request) {
  if (options.workspace.empty() && !flow.workspace) return {};
  const fs::path folder = options.workspace.empty() ? workflow_folder / flow.workspace.value_or("")
                                                    : fs::path(options.workspace);
  return workspace::send_base(api, STET_TRY(os::full_path(folder)), flow, hidden, request);
}

}  // namespace

result<std::pair<std::string, std::string>> send_all(client::client& api,
                                                     const fs::path& workflow_folder,
                                                     const formats::loaded_workflow& loaded,
                                                     const workspace::hidden_folders& hidden) {
  std::string files = STET_TRY(workspace::send_files(api, workflow_folder, *loaded.model, hidden));
  return std::pair(STET_TRY(send_definition(api, workflow_folder, loaded, hidden)),
                   std::move(files));
}

result<v1::StartRequest> begin_request(const client::client& api, const start_options& options,
                                       const workflow::model& flow) {
  v1::StartRequest request;
  request.set_id(options.id);
  request.set_priority(options.priority);
  STET_TRY(describe_own_worker(api, options, request));
  request.set_input_json(to_json(STET_TRY(gather_input(options, flow, api.server().bounds()))));
  return request;
}

void add_start_flags(const syntax& command, start_options& options) {
  add_input_flags(command, options);
  command.text("--workspace", "DIR", options.workspace,
               "The folder to start from, in place of the workflow's");
  command.text("--id", "ID", options.id, "The run's id; the same request again attaches to it");
  add_follow_flags(command, options);
}

result<std::pair<std::string, std::string>> send_workflow(client::client& api,
                                                          const std::string& file,
                                                          const formats::loaded_workflow& loaded) {
  const fs::path beside = STET_TRY(folder_of(file));
  return send_all(api, beside, loaded,
                  STET_TRY(workspace::send_hidden(api, beside, *loaded.model)));
}

result<published_workflow> fetch_published(client::client& api, const std::string& name) {
  v1::ListWorkflowsRequest request;
  request.set_name(valid_utf8(name));
  published_workflow found{STET_TRY(api.call<v1::ListWorkflowsResponse>(request)).workflows(0)};
  found.definition.ParseFromString(STET_TRY(client::download(api, found.entry.definition())));
  found.model = STET_TRY(formats::load_stored_definition(found.definition));
  return found;
}

result<v1::StartRequest> prepare_start(client::client& api, const start_options& options,
                                       const formats::loaded_workflow& loaded) {
  v1::StartRequest request = STET_TRY(begin_request(api, options, *loaded.model));
  if (!options.is_checked) STET_TRY(preflight(api, options, loaded));
  const fs::path beside = STET_TRY(folder_of(options.file));
  const workspace::hidden_folders hidden =
      STET_TRY(workspace::send_hidden(api, beside, *loaded.model));
  STET_TRY(send_workspace(api, options, *loaded.model, beside, hidden, request));
  std::tie(*request.mutable_definition_digest(), *request.mutable_files()) =
      STET_TRY(send_all(api, beside, loaded, hidden));
  return request;
}

result<v1::Run> start_run(client::client& api,
                          const std::function<result<v1::StartRequest>()>& prepare) {
  for (int tries_left = 10;; --tries_left) {
    const auto started = api.call<v1::StartResponse>(STET_TRY(prepare()));
    if (started) return started->run();
    if (tries_left == 0 || !client::lacks_artifact(started.failure())) return started.failure();
  }
}

result<v1::StartRequest> prepare_named_start(client::client& api, const start_options& options,
                                             const std::string& name) {
  const published_workflow found = STET_TRY(fetch_published(api, name));
  v1::StartRequest request = STET_TRY(begin_request(api, options, *found.model));
  request.set_named(cat(found.entry.name(), "@", found.entry.version()));
  STET_TRY(send_workspace(api, options, *found.model, ".", found.definition.hidden(), request));
  return request;
}

}  // namespace stet::cli
