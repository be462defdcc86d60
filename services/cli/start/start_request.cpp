#include "services/cli/start/start_request.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"
#include "core/workflow/inputs.hpp"
#include "formats/yaml.hpp"
#include "os/system.hpp"
#include "services/cli/output/findings.hpp"
#include "services/cli/arguments/flags.hpp"
#include "services/cli/start/import_leak.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/start/preflight.hpp"
#include "services/cli/remote/queries.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/client/transfer.hpp"
#include "services/worker/sandbox.hpp"
#include "services/workspace/base.hpp"

namespace stet::cli {
namespace {

/// Says whether the caller will be the run's worker, and what kind of one.
template <class Request>
status introduce_worker(const client::client& api, const options& given, Request& request) {
  request.set_request_id(os::random_hex());
  request.set_own_worker(api.server().local() != nullptr);
  request.set_works(given.work);
  if (request.own_worker() || request.works()) {
    *request.mutable_offers() = STET_TRY(worker_settings(api.server(), given)).serves.offers();
    for (v1::Label& each : STET_TRY(labels_of(given))) *request.add_labels() = std::move(each);
  } else if (!given.offers.empty() || !given.labels.empty() || !given.secrets.empty()) {
    return invalid(
        "--offers, --label and --secret describe a worker; on a shared server give them to `stet "
        "worker`, or add --work");
  }
  return {};
}

/// What the caller should know before it runs a workflow.
status look_over(const client::client& api, const options& given,
                 const formats::loaded_workflow& loaded) {
  warn_of_findings(loaded);
  if (api.server().local() == nullptr && !given.work) return {};
  const worker::settings terms = STET_TRY(worker_settings(api.server(), given));
  STET_TRY(check_agents(loaded, terms));
  if (const status hides = loaded.model->hidden.empty() ? status() : worker::check_can_hide();
      !hides)
    return fail(errc::failed_precondition, hides.failure().message);
  for (const std::string& name : loaded.model->secrets) {
    if (!terms.secrets.contains(name) && !terms.env.contains(name))
      print_progress(cat("stet: warning: this worker has no secret `", name,
                         "`, so it cannot run a task that names it\n"));
  }
  return {};
}

result<fs::path> folder_of(const std::string& file) {
  return os::full_path(fs::path(".") / fs::path(file).parent_path());
}

/// As an artifact it can be as large as the `workflow` limit allows, whatever a message may be.
result<std::string> send_definition(client::client& api, const fs::path& beside,
                                    const formats::loaded_workflow& loaded,
                                    const workspace::hidden_folders& hidden) {
  v1::Definition pinned = loaded.definition;
  *pinned.mutable_hidden() = hidden;
  for (v1::Definition::File& file : *pinned.mutable_files()) {
    if (const auto child = loaded.children.find(file.path()); child != loaded.children.end())
      file.set_tree(STET_TRY(workspace::send_files(api, (beside / file.path()).parent_path(),
                                                   *child->second, hidden)));
  }
  const std::string definition = pinned.SerializeAsString();
  std::string digest = digest_of(definition);
  // A server that remembers the workflow would not notice that its copy is damaged.
  STET_TRY(client::upload(api, {{digest, {.size = definition.size(), .bytes = definition}}}, true));
  return digest;
}

result<std::pair<std::string, std::string>> send_all(client::client& api, const fs::path& beside,
                                                     const formats::loaded_workflow& loaded,
                                                     const workspace::hidden_folders& hidden) {
  std::string files = STET_TRY(workspace::send_files(api, beside, *loaded.model, hidden));
  return std::pair(STET_TRY(send_definition(api, beside, loaded, hidden)), std::move(files));
}

/// JSON says which values are numbers, and YAML leaves it to their look.
status check_spelling(const std::string& path, const std::string& text, const workflow::model& flow,
                      const limits& bounds) {
  if (parse_json(text, bounds.nesting)) return {};
  std::vector<workflow::problem> problems;
  const workflow::node_ptr inputs = formats::read_yaml(text, bounds, problems);
  for (const auto& [name, content] : inputs->fields) {
    if (!schema::declares_numbers(value(flow.input_schemas)[name->text]))
      workflow::find_misspelt_numbers(*content, problems);
  }
  return problems.empty() ? status() : formats::describe_problems({{path, text}}, problems);
}

status check_typed_list(const std::string& name, const std::string& text,
                        const workflow::model& flow, const limits& bounds) {
  std::vector<workflow::problem> problems;
  const workflow::node_ptr list = formats::read_yaml(text, bounds, problems);
  if (!problems.empty() || schema::declares_numbers(value(flow.input_schemas)[name])) return {};
  workflow::find_misspelt_numbers(*list, problems);
  return problems.empty() ? status()
                          : invalid("in the input `", name, "`, ", problems.front().message);
}

result<v1::StartRequest> begin_request(const client::client& api, const options& given,
                                       const workflow::model& flow) {
  v1::StartRequest request;
  request.set_id(given.run);
  request.set_priority(given.run_priority);
  STET_TRY(introduce_worker(api, given, request));
  request.set_input_json(to_json(STET_TRY(gather_input(given, flow, api.server().bounds()))));
  return request;
}

status send_workspace(client::client& api, const options& given, const workflow::model& flow,
                      const fs::path& beside, const workspace::hidden_folders& hidden,
                      v1::StartRequest& request) {
  if (given.workspace.empty() && !flow.workspace) return {};
  const fs::path folder =
      given.workspace.empty() ? beside / flow.workspace.value_or("") : fs::path(given.workspace);
  STET_TRY(workspace::send_base(api, STET_TRY(os::full_path(folder)), flow, hidden, request));
  if (const auto leak = request.has_source() && request.own_worker()
                            ? find_leak(request.source().folder())
                            : std::nullopt) {
    print_progress(
        cat("stet: warning: ", plain_line(*leak),
            " leads into the workspace, so tests may import your files "
            "and not the agent's; give them a relative path, as in `env: {PYTHONPATH: src}`\n"));
  }
  return {};
}

}  // namespace

result<value> gather_input(const options& given, const workflow::model& flow,
                           const limits& bounds) {
  value::map input;
  if (const std::string& path = given.inputs_file; !path.empty()) {
    const std::string text = STET_TRY(read_named_file(path, bounds.workflow));
    const value read = STET_TRY(formats::read_yaml_value(path, text, bounds));
    if (read.fields() == nullptr) return invalid(path, " must hold a map of input names to values");
    STET_TRY(check_spelling(path, text, flow, bounds));
    input = *read.fields();
  }
  for (const std::string& setting : given.inputs) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos)
      return invalid("-i takes NAME=VALUE, and `", setting, "` has no `=`");
    const std::string name = setting.substr(0, equals);
    if (!is_utf8(setting)) return invalid("the input `", name, "` is not UTF-8 text");
    const std::string text = setting.substr(equals + 1);
    input[name] = workflow::convert_input(flow, name, text);
    if (input[name].items() != nullptr) STET_TRY(check_typed_list(name, text, flow, bounds));
  }
  STET_TRY(workflow::complete_input(flow, input));
  return input;
}

result<std::pair<std::string, std::string>> send_workflow(client::client& api,
                                                          const std::string& file,
                                                          const formats::loaded_workflow& loaded) {
  const fs::path beside = STET_TRY(folder_of(file));
  return send_all(api, beside, loaded,
                  STET_TRY(workspace::send_hidden(api, beside, *loaded.model)));
}

result<published> fetch_published(client::client& api, const std::string& named) {
  v1::ListWorkflowsRequest request;
  request.set_name(valid_utf8(named));
  published found{STET_TRY(api.call<v1::ListWorkflowsResponse>(request)).workflows(0)};
  found.definition.ParseFromString(STET_TRY(client::download(api, found.entry.definition())));
  found.model = STET_TRY(formats::load_definition(found.definition, formats::loosest));
  return found;
}

result<v1::StartRequest> prepare_start(client::client& api, const options& given,
                                       const formats::loaded_workflow& loaded) {
  v1::StartRequest request = STET_TRY(begin_request(api, given, *loaded.model));
  STET_TRY(look_over(api, given, loaded));
  const fs::path beside = STET_TRY(folder_of(given.file));
  const workspace::hidden_folders hidden =
      STET_TRY(workspace::send_hidden(api, beside, *loaded.model));
  STET_TRY(send_workspace(api, given, *loaded.model, beside, hidden, request));
  std::tie(*request.mutable_definition_digest(), *request.mutable_files()) =
      STET_TRY(send_all(api, beside, loaded, hidden));
  return request;
}

result<v1::StartRequest> prepare_named_start(client::client& api, const options& given) {
  const published found = STET_TRY(fetch_published(api, given.workflow));
  v1::StartRequest request = STET_TRY(begin_request(api, given, *found.model));
  request.set_named(cat(found.entry.name(), "@", found.entry.version()));
  STET_TRY(send_workspace(api, given, *found.model, ".", found.definition.hidden(), request));
  return request;
}

result<v1::ForkRequest> prepare_fork(client::client& api, const options& given,
                                     const formats::loaded_workflow* newer) {
  const v1::Run source = STET_TRY(get_kept_run(api, given.run));
  v1::ForkRequest request;
  request.set_source(given.run);
  request.set_id(valid_utf8(given.id));
  request.set_at(given.sequence);
  for (const std::string& each : given.limits) request.add_limits(valid_utf8(each));
  STET_TRY(introduce_worker(api, given, request));
  // Unless it is told otherwise, it is the worker that the source began with.
  if (request.own_worker() && given.offers.empty()) *request.mutable_offers() = source.offers();
  if (request.own_worker() && given.labels.empty()) *request.mutable_labels() = source.labels();
  if (newer == nullptr) return request;
  STET_TRY(look_over(api, given, *newer));
  std::tie(*request.mutable_definition(), *request.mutable_files()) =
      STET_TRY(send_workflow(api, given.file, *newer));
  return request;
}

}  // namespace stet::cli
