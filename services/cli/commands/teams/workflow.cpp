// `stet workflow`: the named, versioned workflows that a team has published.

#include "base/digest.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/start/preflight.hpp"
#include "services/cli/start/start_request.hpp"

namespace stet::cli {
namespace {

struct workflow_options : file_options {
  std::string name;
};

value::map record_of_workflow(const v1::NamedWorkflow& entry) {
  return {{"name", entry.name()},
          {"version", entry.version()},
          {"definition", entry.definition()},
          {"published", format_time(entry.published_us())},
          {"published_by", entry.published_by()}};
}

result<int> workflow_publish_command(const workflow_options& options) {
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return 2;
  warn_of_findings(*loaded);
  client::client api = STET_TRY(connect_to(options));
  auto request = new_request<v1::PublishRequest>();
  request.set_name(valid_utf8(options.name));
  std::tie(*request.mutable_definition_digest(), *request.mutable_files()) =
      STET_TRY(send_workflow(api, options.file, *loaded));
  const v1::NamedWorkflow made = STET_TRY(api.call<v1::PublishResponse>(request)).workflow();
  return print_result(options, record_of_workflow(made), cat(made.name(), "@", made.version()));
}

result<int> workflow_list_command(const workflow_options& options) {
  v1::ListWorkflowsRequest request;
  request.set_name(valid_utf8(options.name));
  const auto found = STET_TRY(call_server<v1::ListWorkflowsResponse>(options, request));
  std::vector<row> rows = {heading({"WORKFLOW", "DEFINITION", "PUBLISHED", "BY"})};
  for (const v1::NamedWorkflow& each : found.workflows()) {
    rows.push_back({{cat(each.name(), "@", each.version())},
                    {std::string(short_digest(each.definition())), tone::dim},
                    {format_to_second(each.published_us())},
                    {each.published_by()}});
    if (options.json) print_json(record_of_workflow(each));
  }
  return print_table(options, rows,
                     "The team has published no workflow; `stet workflow publish FILE` does that.");
}

result<int> workflow_show_command(const workflow_options& options) {
  client::client api = STET_TRY(connect_to(options));
  const published_workflow found = STET_TRY(fetch_published(api, options.name));
  value::map files;
  for (const v1::Definition::File& each : found.definition.files())
    files[each.path()] = each.text();
  value::map record = record_of_workflow(found.entry);
  record["files"] = files;
  return print_document(options, record, plain(found.definition.files(0).text()));
}

}  // namespace

void add_workflow(const syntax& stet) {
  const syntax workflow =
      stet.add_family("workflow", "Keep named, versioned workflows on the server");
  const auto publish = workflow.add("publish", "Store a workflow as the next version of its name",
                                    workflow_publish_command);
  publish.text("FILE", "", publish->file, "The workflow file").required();
  publish.text("--name", "NAME", publish->name, "In place of the workflow's own");
  const auto list = workflow.add("list", "List the latest of each, or the versions of one",
                                 workflow_list_command);
  list.text("NAME", "", list->name, "A workflow's name");
  const auto show = workflow.add("show", "Print one as it was written", workflow_show_command);
  show.text("NAME", "", show->name, "NAME, or NAME@VERSION").required();
}

}  // namespace stet::cli
