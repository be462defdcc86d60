#include "core/analysis/diagram.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

struct graph_options : file_options {
  std::string format;
  bool tasks = false;
};

int print_matrix(const graph_options& options, const workflow::model& flow) {
  std::vector<row> rows;
  value::list lines;
  for (const std::vector<std::string>& line : analysis::matrix_of(flow)) {
    const tone how = rows.empty() ? tone::bold : tone::none;
    rows.emplace_back();
    for (const std::string& each : line) rows.back().push_back({each, how});
    lines.push_back(list_of(line));
  }
  return print_document(options, {{"format", "matrix"}, {"rows", lines}},
                        table_of(rows, palette(STDOUT_FILENO)));
}

result<int> graph_command(const graph_options& options) {
  const std::string format = options.format.empty() ? "mermaid" : options.format;
  STET_TRY(check_choice("format", format, {"mermaid", "dot", "matrix"}));
  if (options.tasks && format == "matrix")
    return invalid("the matrix is of states and events; leave out --tasks");
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return 2;
  const workflow::model& flow = *loaded->model;
  if (format == "matrix") return print_matrix(options, flow);
  const analysis::diagram drawn =
      options.tasks ? analysis::task_diagram(flow) : analysis::state_diagram(flow);
  const std::string text =
      plain(format == "dot" ? analysis::to_dot(drawn) : analysis::to_mermaid(drawn));
  return print_document(options, {{"format", format}, {"text", text}}, text);
}

}  // namespace

void add_graph(const syntax& stet) {
  const auto graph =
      stet.add_offline("graph", "Draw a workflow's state machine or its tasks", graph_command);
  graph.text("FILE", "", graph->file, "The workflow file").required();
  graph.text("--format", "F", graph->format,
             "mermaid, dot, or matrix for a table of states and events (mermaid)");
  graph.flag("--tasks", graph->tasks, "The task graph");
}

}  // namespace stet::cli
