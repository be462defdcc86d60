// Every command, in the order of `--help`.

#include "services/cli/command_table.hpp"

#include "services/protocol/version.hpp"

namespace stet::cli {

/// Adds one or a few commands to `parent`. Each stands beside their options and handlers.
using command_adder = void(const syntax& parent);

// commands/runs/
command_adder add_run, add_run_control;
// commands/decisions/
command_adder add_inbox, add_decide, add_waive_and_amend, add_pin, add_idea;
// commands/agents/
command_adder add_agent_start, add_agent_list, add_agent_prompt, add_agent_stop_and_resume,
    add_agent_record, add_attach, add_report, add_mail, add_mailbox;
// commands/inspection/
command_adder add_status, add_list, add_ui, add_explain, add_record, add_history, add_log,
    add_output;
// commands/changes/
command_adder add_diff, add_checkout_and_artifacts, add_apply;
// commands/git/
command_adder add_verify, add_commit, add_land, add_attest;
// commands/past_runs/
command_adder add_audit, add_replay, add_fork, add_judge, add_export_and_import, add_erase;
// commands/init/
command_adder add_init;
// commands/workflows/
command_adder add_schema, add_check, add_graph, add_test, add_evidence;
// commands/teams/
command_adder add_team_create, add_team, add_token_and_whoami, add_spend, add_workflow,
    add_schedule;
// commands/admin/
command_adder add_serve, add_worker, add_mcp, add_workers, add_cluster, add_migrate,
    add_rebuild_and_salvage, add_stop, add_doctor, add_completion, add_manual;

namespace {

constexpr const char* epilogue = R"(
`run`, `verify`, `resume` and `wait` exit with the outcome: 0 accepted, 10 rejected, 11 blocked,
12 exhausted, 13 escalated, 14 cancelled. 2 is bad usage or an invalid file, 1 any other failure.
`stet COMMAND --help` tells more.)";

std::unique_ptr<parser> parser_of_stet() {
  auto made = std::make_unique<parser>(
      "stet", "Stet runs agents' work, and accepts it only when evidence proves it.",
      std::string(version()));
  const auto add = [](const syntax& parent, auto... adders) { (adders(parent), ...); };
  const syntax stet = made->root();

  add(stet.under("Run"), add_run, add_verify, add_run_control);
  add(stet.under("Decide"), add_inbox, add_decide, add_waive_and_amend, add_pin, add_idea);

  const syntax agents = stet.under("Agents and mail");
  add(agents.add_family("agent", "Start, list, prompt, wait for or stop agents"), add_agent_start,
      add_agent_list, add_agent_prompt, add_agent_stop_and_resume, add_agent_record);
  add(agents, add_attach, add_report);
  add(agents.add_family("mail", "Send, read and answer mail, and see who owes what"), add_mail,
      add_mailbox);

  add(stet.under("Inspect"), add_status, add_list, add_ui, add_explain, add_record, add_history,
      add_log, add_output);
  add(stet.under("Take the work"), add_diff, add_checkout_and_artifacts, add_apply, add_commit,
      add_land);
  add(stet.under("Audit and reuse"), add_audit, add_attest, add_replay, add_fork, add_judge,
      add_export_and_import, add_erase);
  add(stet.under("Write and check files"), add_init, add_schema, add_check, add_graph, add_test,
      add_evidence);

  const syntax teams = stet.under("Share a server");
  add(teams.add_family("team", "Make teams, and set or show a team's policy"), add_team_create,
      add_team);
  add(teams, add_token_and_whoami, add_spend, add_workflow, add_schedule);

  add(stet.under("Operate"), add_serve, add_worker, add_mcp, add_workers, add_cluster, add_migrate,
      add_rebuild_and_salvage, add_stop, add_doctor, add_completion, add_manual);
  made->end_help_with(epilogue);
  return made;
}

}  // namespace

outline outline_of_stet() { return parser_of_stet()->whole(); }

std::variant<invocation, int> parse_arguments(int count, char** arguments) {
  return parser_of_stet()->parse(count, arguments);
}

}  // namespace stet::cli
