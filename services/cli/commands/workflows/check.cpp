#include "core/analysis/check.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

value record_of_finding(const analysis::finding& found, const formats::loaded_workflow& loaded) {
  value::list path;
  for (const auto& [state, event] : found.path)
    path.emplace_back(value::map{{"state", state}, {"event", or_null(event)}});
  return value::map{
      {"code", found.code},       {"file", valid_utf8(loaded.texts.at(found.at.file).name)},
      {"line", found.at.line},    {"column", found.at.column},
      {"message", found.message}, {"path", path}};
}

result<int> check_command(const file_options& options) {
  const std::string& path = options.file;
  if (fs::path(path).stem().extension() == ".test")
    return invalid("by its name this is a file of tests; run `stet test ", path, "`");
  const auto loaded = STET_TRY(load_workflow_file(options, path));
  if (!loaded) return 2;
  const workflow::model& flow = *loaded->model;
  value::list errors;
  value::list warnings;
  for (const analysis::finding& each : analysis::check(flow, loaded->children)) {
    (each.is_error ? errors : warnings).push_back(record_of_finding(each, *loaded));
    print_progress(plain(
        cat(formats::describe_problem(loaded->texts, each.at,
                                      cat(each.is_error ? "error: " : "warning: ", each.message)),
            each.path.empty() ? "" : "\n  path: ", analysis::spell(each.path), "\n")));
  }
  const std::string warned = warnings.empty() ? "" : "; " + counted(warnings.size(), "warning");
  if (options.json) {
    print_json(value::map{{"valid", errors.empty()},
                          {"workflow", flow.name},
                          {"problems", errors},
                          {"warnings", warnings}});
  } else if (errors.empty()) {
    print(cat(plain_line(path), " is valid: ", counted(flow.states.size(), "state"), ", ",
              counted(flow.tasks.size(), "task"), ", ",
              counted(flow.contract.claims.size(), "claim"), warned, "\n"));
  } else {
    print(cat(plain_line(path), " has ", counted(errors.size(), "error"), warned, "\n"));
  }
  return errors.empty() ? 0 : 2;
}

}  // namespace

void add_check(const syntax& stet) {
  const auto check = stet.add_offline(
      "check", "Explore all that a workflow can do; exit 2 on an error", check_command);
  check.text("FILE", "", check->file, "The workflow file").required();
}

}  // namespace stet::cli
