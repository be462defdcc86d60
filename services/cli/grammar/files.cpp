#include "services/cli/command_table.hpp"
#include "services/cli/grammar/grammar.hpp"

namespace stet::cli::grammar {

void add_checking(const syntax& stet, options& set) {
  const syntax init =
      stet.add_offline("init", "Write a first workflow for a project's tests", init_command);
  init.text("DIR", "", set.folder, "The project's folder (.)");
  init.text("--agent", "AGENT", set.agent,
            "claude-code, codex, or a shell command that reads its prompt on standard input");
  init.text("--stack", "NAME", set.stack,
            "Only this one: pytest, npm, go, cargo, cmake, maven or gradle");
  init.text("--test", "COMMAND", set.test_command,
            "For any other stack, a command that fails if a test does")
      .excludes("--stack");
  init.text("-o,--output", "FILE", set.file, "Where to write it (DIR/stet.yaml)");
  init.flag("--force", set.force, "Replace a file that is there");
  stet.add_offline("schema", "Print the JSON Schema of a workflow file, for editors",
                   schema_command);
  stet.add_offline("check", "Explore all that a workflow can do; exit 2 on an error", check_command)
      .text("FILE", "", set.file, "The workflow file")
      .required();
  const syntax graph =
      stet.add_offline("graph", "Draw a workflow's state machine or its tasks", graph_command);
  graph.text("FILE", "", set.file, "The workflow file").required();
  graph.text("--format", "F", set.format,
             "mermaid, dot, or matrix for a table of states and events (mermaid)");
  graph.flag("--tasks", set.tasks, "The task graph");
  stet.add_offline("test", "Play scripted results to a workflow, executing nothing", test_command)
      .text("FILE", "", set.file, "NAME.test.yaml, or the workflow NAME.yaml beside it")
      .required();
  const syntax evidence = stet.add_family("evidence", "`evidence read`: show what a report yields");
  const syntax read = evidence.add_offline(
      "read", "Show what a report yields; exit 11 if it is unhealthy", evidence_read_command);
  read.text("FILE", "", set.file, "The report").required();
  read.text("--format", "F", set.format,
            "junit, tap, go-test, cargo-test, jest, json, events, google-benchmark, hyperfine, "
            "sarif, lcov, cobertura or file")
      .required();
}

}  // namespace stet::cli::grammar
