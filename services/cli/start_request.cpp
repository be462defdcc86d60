#include "services/cli/start_request.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/value/json.hpp"
#include "core/workflow/inputs.hpp"
#include "formats/yaml.hpp"
#include "os/system.hpp"
#include "services/cli/leaks.hpp"
#include "services/cli/preflight.hpp"
#include "services/cli/session.hpp"
#include "services/cli/terminal.hpp"
#include "services/client/transfer.hpp"
#include "services/workspace/base.hpp"

namespace stet::cli {
namespace {

result<value> gather_input(const options& given, const workflow::model& flow,
                           const limits& bounds) {
  value::map input;
  if (const std::string& path = given.inputs_file; !path.empty()) {
    const std::string text = STET_TRY(read_named_file(path, bounds.workflow));
    const value read = STET_TRY(formats::read_yaml_value(path, text, bounds));
    if (read.fields() == nullptr) return invalid(path, " must hold a map of input names to values");
    input = *read.fields();
  }
  for (const std::string& setting : given.inputs) {
    const auto equals = setting.find('=');
    if (equals == std::string::npos)
      return invalid("-i takes NAME=VALUE, and `", setting, "` has no `=`");
    const std::string name = setting.substr(0, equals);
    if (!is_utf8(setting)) return invalid("the input `", name, "` is not UTF-8 text");
    input[name] = workflow::convert_input(flow, name, setting.substr(equals + 1));
  }
  return workflow::complete_input(flow, input);
}

}  // namespace

result<v1::StartRequest> prepare_start(client::client& api, const options& given,
                                       const formats::loaded_workflow& loaded) {
  const workflow::model& flow = *loaded.model;
  v1::StartRequest request;
  request.set_request_id(os::random_hex());
  request.set_id(given.run);
  request.set_own_worker(api.server().local() != nullptr);
  request.set_works(given.work);
  if (request.own_worker() || request.works()) {
    const worker::settings terms = STET_TRY(worker_settings(api.server(), given));
    STET_TRY(check_agents(loaded, terms));
    *request.mutable_offers() = terms.serves.offers();
    for (v1::Label& each : STET_TRY(labels_of(given))) *request.add_labels() = std::move(each);
    for (const std::string& name : flow.secrets) {
      if (!terms.secrets.contains(name) && !terms.env.contains(name))
        print_progress(cat("stet: warning: this worker has no secret `", name,
                           "`, so it cannot run a task that names it\n"));
    }
  } else if (!given.offers.empty() || !given.labels.empty() || !given.secrets.empty()) {
    return invalid(
        "--offers, --label and --secret describe a worker; on a shared server give them to `stet "
        "worker`, or add --work");
  }
  request.set_input_json(to_json(STET_TRY(gather_input(given, flow, api.server().bounds()))));

  const fs::path beside =
      STET_TRY(os::full_path(fs::path(".") / fs::path(given.file).parent_path()));
  if (!given.workspace.empty() || flow.workspace) {
    const fs::path folder =
        given.workspace.empty() ? beside / flow.workspace.value_or("") : fs::path(given.workspace);
    STET_TRY(workspace::send_base(api, STET_TRY(os::full_path(folder)), flow, request));
  }
  if (const auto leak = request.has_source() && request.own_worker()
                            ? find_leak(request.source().folder())
                            : std::nullopt) {
    print_progress(
        cat("stet: warning: ", plain_line(*leak),
            " leads into the workspace, so tests may import your files "
            "and not the agent's; give them a relative path, as in `env: {PYTHONPATH: src}`\n"));
  }
  request.set_files(STET_TRY(workspace::send_files(api, beside, flow)));
  v1::Definition pinned = loaded.definition;
  for (v1::Definition::File& file : *pinned.mutable_files()) {
    if (const auto child = loaded.children.find(file.path()); child != loaded.children.end())
      file.set_tree(STET_TRY(
          workspace::send_files(api, (beside / file.path()).parent_path(), *child->second)));
  }

  // As an artifact it can be as large as the `workflow` limit allows, whatever a message may be.
  const std::string definition = pinned.SerializeAsString();
  request.set_definition_digest(digest_of(definition));
  STET_TRY(client::upload(
      api, {{request.definition_digest(), {.size = definition.size(), .bytes = definition}}}));
  return request;
}

}  // namespace stet::cli
