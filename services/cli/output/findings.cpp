#include "services/cli/output/findings.hpp"

#include "base/text.hpp"
#include "core/analysis/check.hpp"
#include "services/cli/output/records.hpp"
#include "services/cli/output/terminal.hpp"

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

}  // namespace

int report_findings(const common_options& options, const std::string& path,
                    const formats::loaded_workflow& loaded) {
  const workflow::model& flow = *loaded.model;
  value::list errors;
  value::list warnings;
  for (const analysis::finding& each : analysis::check(flow, loaded.children)) {
    (each.is_error ? errors : warnings).push_back(record_of_finding(each, loaded));
    print_progress(plain(
        cat(formats::describe_problem(loaded.texts, each.at,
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

void warn_of_findings(const formats::loaded_workflow& loaded) {
  constexpr std::size_t most = 5;
  const analysis::findings all = analysis::check(*loaded.model, loaded.children);
  for (const analysis::finding& each : std::views::take(all, most)) {
    print_progress(plain_line(cat("stet: warning: ", loaded.texts.at(each.at.file).name, ":",
                                  each.at.line, ":", each.at.column, ": ", each.message)) +
                   "\n");
  }
  if (all.size() > most)
    print_progress(cat("stet: warning: `stet check` shows ", all.size() - most, " more\n"));
}

}  // namespace stet::cli
