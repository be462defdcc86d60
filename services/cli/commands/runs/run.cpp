// `stet do` and `stet run`.

#include "services/cli/arguments/project.hpp"
#include "services/cli/commands/command.hpp"
#include "services/cli/commands/runs/backlog.hpp"
#include "services/cli/follow/follow.hpp"
#include "services/cli/start/inputs.hpp"
#include "services/cli/start/start_request.hpp"

namespace stet::cli {
namespace {

struct run_options : backlog_options {
  std::string workflow;
  std::string request;
};

result<int> start_with(client::client& api, const run_options& options,
                       const std::function<result<v1::StartRequest>()>& prepare) {
  const v1::Run run = STET_TRY(start_run(api, prepare));
  return follow_or_detach(api, options, run, 0, involvement_of(api, options));
}

result<int> run_command(const run_options& options) {
  if (!options.workflow.empty()) {
    client::client api = STET_TRY(connect_to(options));
    return start_with(api, options,
                      [&] { return prepare_named_start(api, options, options.workflow); });
  }
  if (options.file.empty())
    return invalid(
        "name the workflow: its file, or one of the team's with --workflow; see `stet run --help`");
  const auto loaded = STET_TRY(load_workflow_file(options, options.file));
  if (!loaded) return 2;
  client::client api = STET_TRY(connect_to(options));
  return start_with(api, options, [&] { return prepare_start(api, options, *loaded); });
}

result<int> do_command(const run_options& options) {
  if (trim(options.request).empty() && options.tickets.empty())
    return invalid("say what to do, as in `stet do \"Add a --verbose flag\"`");
  run_options whole = options;
  whole.file = STET_TRY(find_project_workflow());
  if (!options.tickets.empty()) return work_through_backlog(whole);
  whole.inputs.push_back("request=" + options.request);
  return run_command(whole);
}

}  // namespace

void add_run(const syntax& stet) {
  const auto doing =
      stet.add("do", "Have this project's agent do something, under its stet.yaml", do_command);
  const argument request = doing.text("REQUEST", "", doing->request, "What to do").masked();
  const argument each = doing
                            .text("--each", "FILE", doing->tickets,
                                  "A run for each ticket of a Markdown list, or of JSON Lines")
                            .excludes(request);
  doing.number("--at-once", doing->at_once, 100,
               "With --each: the most runs at work at a time (4)");
  const argument lands =
      doing.flag("--land", doing->lands, "Then land the accepted ones").needs(each);
  doing
      .text("--onto", "BRANCH", doing->onto,
            "Such as main or origin/main (the one that is checked out)")
      .needs(lands);
  add_input_flags(doing, *doing);
  doing.text("--id", "ID", doing->id, "The run's id; the same request again attaches to it");
  add_follow_flags(doing, *doing);
  each.excludes("--id").excludes("--detach");

  const auto run = stet.add("run", "Start a run and show it live", run_command);
  const argument file = run.text("FILE", "", run->file, "The workflow file");
  run.text("--workflow", "NAME[@N]", run->workflow,
           "One that the team has published, in place of a file")
      .excludes(file);
  add_start_flags(run, *run);
}

}  // namespace stet::cli
