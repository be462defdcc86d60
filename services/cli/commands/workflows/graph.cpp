#include <unistd.h>

#include "base/text.hpp"
#include "core/analysis/diagram.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/arguments/named_files.hpp"
#include "services/cli/output/terminal.hpp"

namespace stet::cli {
namespace {

void print_matrix(const options& given, const workflow::model& flow) {
  const std::vector<std::vector<std::string>> matrix = analysis::matrix_of(flow);
  std::vector<row> rows;
  value::list lines;
  for (const auto& line : matrix) {
    const tone how = rows.empty() ? tone::bold : tone::none;
    rows.emplace_back();
    for (const std::string& each : line) rows.back().push_back({each, how});
    lines.emplace_back(value::list(line.begin(), line.end()));
  }
  given.json ? print_json(value::map{{"format", "matrix"}, {"rows", lines}})
             : print(table_of(rows, palette(STDOUT_FILENO)));
}

}  // namespace

result<int> graph_command(const options& given) {
  const std::vector<std::string> formats = {"mermaid", "dot", "matrix"};
  const std::string format = given.format.empty() ? formats.front() : given.format;
  if (std::ranges::count(formats, format) == 0)
    return invalid("there is no format `", format, "`", suggest(format, formats));
  if (given.tasks && format == "matrix")
    return invalid("the matrix is of states and events; leave out --tasks");
  const auto loaded = STET_TRY(load_workflow_file(given));
  if (!loaded) return 2;
  const workflow::model& flow = *loaded->model;
  if (format == "matrix") {
    print_matrix(given, flow);
    return 0;
  }
  const analysis::diagram drawn =
      given.tasks ? analysis::task_diagram(flow) : analysis::state_diagram(flow);
  const std::string text =
      plain(format == "dot" ? analysis::to_dot(drawn) : analysis::to_mermaid(drawn));
  given.json ? print_json(value::map{{"format", format}, {"text", text}}) : print(text);
  return 0;
}

}  // namespace stet::cli
