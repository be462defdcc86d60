// `stet test`: plays scripted results to a workflow, and tells which routes no test takes.

#include "core/workflow_test/test_runner.hpp"
#include "formats/yaml.hpp"
#include "services/cli/commands/command.hpp"

namespace stet::cli {
namespace {

/// NAME.test.yaml has the tests of NAME.yaml. Either may be given.
fs::path file_of_tests(const fs::path& path) {
  const fs::path beside = fs::path(path).replace_extension(".test" + path.extension().native());
  return path.stem().extension() != ".test" && os::exists(beside) ? beside : path;
}

struct test_file {
  formats::loaded_workflow loaded;
  /// As the engine would have it.
  workflow::model_ptr flow;
  formats::named_text file;
  std::vector<workflow_test::script> scripts;
};

/// Nothing if a file has mistakes, which have then been printed.
result<std::optional<test_file>> read_test_file(const file_options& options, const limits& bounds) {
  const fs::path path = file_of_tests(options.file);
  test_file made{.file = {path, STET_TRY(read_named_file(path, bounds.workflow))}};
  std::vector<workflow::problem> problems;
  const workflow::node_ptr document = formats::read_yaml(made.file.text, bounds, problems);
  if (problems.empty()) {
    const std::string named = workflow_test::workflow_named_in(*document);
    if (named.empty() && path.stem().extension() != ".test")
      return invalid(path.native(), " has no tests; write them in ", path.stem().native(), ".test",
                     path.extension().native());
    const fs::path workflow_path =
        path.parent_path() /
        (named.empty() ? path.stem().replace_extension(path.extension()) : fs::path(named));
    auto loaded = STET_TRY(load_workflow_file(options, workflow_path.native()));
    if (!loaded) return std::nullopt;
    made.loaded = *std::move(loaded);
    made.flow = STET_TRY(formats::load_definition(made.loaded.definition, bounds));
    made.scripts = workflow_test::read_scripts(*document, *made.flow, problems);
  }
  if (problems.empty()) return made;
  const error mistakes = formats::describe_problems({made.file}, problems);
  report_problems(options, mistakes, problems);
  return std::nullopt;
}

std::vector<workflow::cell_route> uncovered_routes(const workflow::model& flow,
                                                   const std::set<std::size_t>& followed) {
  std::vector<workflow::cell_route> left;
  for (const workflow::state* each : flow.all_states()) {
    std::ranges::copy_if(
        workflow::routes_of(*each), std::back_inserter(left),
        [&](const workflow::cell_route& route) { return !followed.contains(route.way->number); });
  }
  return left;
}

result<int> test_command(const file_options& options) {
  const limits bounds = STET_TRY(configured_limits());
  const std::optional<test_file> read = STET_TRY(read_test_file(options, bounds));
  if (!read) return 2;
  const palette paint(STDOUT_FILENO);
  std::string text;
  value::list tests;
  std::set<std::size_t> followed;
  std::size_t failed = 0;
  for (const workflow_test::script& each : read->scripts) {
    const workflow_test::test_result played = workflow_test::run_test(read->flow, each, bounds);
    const bool passed = played.faults.empty();
    failed += passed ? 0 : 1;
    if (passed) followed.insert(played.followed.begin(), played.followed.end());
    text += cat(passed ? paint(tone::good, "passed") : paint(tone::bad, "failed"), "  ",
                plain_line(each.name), "\n");
    for (const std::string& fault : played.faults)
      text +=
          cat("  ",
              plain_line(cat(read->file.name, ":", each.at.line, ":", each.at.column, ": ", fault)),
              "\n");
    if (!passed)
      text += cat("  path: ", join(played.path), "\n",
                  played.reason.empty() ? "" : cat("  reason: ", plain_line(played.reason), "\n"));
    tests.emplace_back(value::map{{"name", each.name},
                                  {"passed", passed},
                                  {"path", list_of(played.path)},
                                  {"outcome", played.outcome},
                                  {"reason", or_null(played.reason)},
                                  {"faults", list_of(played.faults)}});
  }

  std::vector<row> rows;
  value::list uncovered;
  for (const auto& [from, event, way] : uncovered_routes(*read->flow, followed)) {
    const std::string guard = way->guard ? way->guard->source : "";
    rows.push_back({{cat(from->name, " -", event, "-> ", way->to, guard.empty() ? "" : " if ",
                         clip(guard, 60))},
                    {cat("line ", way->at.line), tone::dim}});
    uncovered.emplace_back(value::map{{"state", from->name},
                                      {"event", std::string(event)},
                                      {"to", way->to},
                                      {"guard", or_null(guard)},
                                      {"line", way->at.line}});
  }
  if (!rows.empty() && failed == 0) text += "No test takes\n" + table_of(rows, paint, "  ");
  const std::size_t routes = uncovered_routes(*read->flow, {}).size();
  print_result(
      options,
      {{"passed", failed == 0}, {"tests", tests}, {"routes", routes}, {"uncovered", uncovered}},
      cat(text, tests.size() - failed, " of ", counted(tests.size(), "test"), " passed, taking ",
          routes - rows.size(), " of ", counted(routes, "route")));
  return failed == 0 ? 0 : 1;
}

}  // namespace

void add_test(const syntax& stet) {
  const auto test = stet.add_offline(
      "test", "Play scripted results to a workflow, executing nothing", test_command);
  test.text("FILE", "", test->file, "NAME.test.yaml, or the workflow NAME.yaml beside it")
      .required();
}

}  // namespace stet::cli
