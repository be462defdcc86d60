#include "services/cli/command_table.hpp"
#include "services/cli/grammar/grammar.hpp"

namespace stet::cli::grammar {

void add_inspecting(const syntax& stet, options& set) {
  const syntax status =
      stet.add("status", "Show all agents and open runs, worst first, or one run", status_command);
  const argument one = status.text("RUN", "", set.run, "The run's id");
  status.flag("--line", set.line, "Only the counts, in one line for a status bar").excludes(one);
  status.flag("--watch", set.follow, "Go on, and show each change");
  const syntax list = stet.add("list", "List runs, newest first", list_command);
  list.text("--workflow", "NAME", set.workflow, "Only this workflow's");
  list.text("--outcome", "END", set.outcome, "Only those that ended so");
  list.text("--parent", "RUN", set.run, "Only this run's children");
  list.flag("--open", set.open, "Only those that have not ended");
  list.text("--search", "WORDS", set.search,
            "Only those with each word in their id, workflow or request");
  add_period(list);
  list.number("--limit", set.limit, INT32_MAX, "At most this many");
  const syntax ui = stet.add("ui", "Open the web console, by a link that works once", ui_command);
  ui.number("--port", set.port, 65535, "Its port on this machine (any free one)");
  ui.flag("--no-open", set.no_open, "Only print the link");
  add_on_latest_run(stet, "explain", "Say why a run stands where it does, and whose move it is",
                    explain_command);
  add_on_run(stet, "record", "Print a run's task record, as Markdown", record_command);
  const syntax history = stet.add(
      "history", "List a contract's runs, with their metrics and flaky cases", history_command);
  history.text("FILE|RUN", "", set.file, "A workflow file, or a run, that has the contract")
      .required();
  history.number("--limit", set.limit, INT32_MAX, "At most this many runs (20)");
  add_on_run(stet, "log", "Print the events of a run, or of @AGENT, +ideas, +track or +team",
             log_command)
      .flag("-f,--follow", set.follow, "Go on until the run ends");

  const syntax output = add_on_latest_run(
      stet, "output", "Print all that a task printed, or has so far", output_command);
  output.text("TASK", "", set.task, "The task's name (the last to begin)");
  output.number("--visit", set.visit, INT32_MAX, "An earlier visit to its state");
  output.flag("--base", set.base, "Its attempt on the base, before the first state")
      .excludes("--visit");
  output.number("--attempt", set.attempt, INT32_MAX, "An earlier attempt");
  output.flag("-f,--follow", set.follow, "Go on until the attempt ends");
  output.flag("--raw", set.raw, "Keep control sequences and invalid UTF-8");
}

void add_subjects(const syntax& stet, options& set) {
  const syntax diff =
      add_on_latest_run(stet, "diff", "Print the run's changes as a patch", diff_command);
  diff.flag("--raw", set.raw, "Keep control sequences as they are");
  diff.text("--task", "NAME", set.task, "Only this task's latest edit, even if its attempt failed");
  const syntax checkout =
      add_on_run(stet, "checkout", "Write the run's subject into a new folder", checkout_command);
  checkout.text("DIR", "", set.folder, "A new or empty folder").required();
  checkout.text("--task", "NAME", set.task,
                "The files as this task last left them, even if its attempt failed");
  for (const syntax& each : {diff, checkout}) {
    each.number("--visit", set.visit, INT32_MAX,
                "With --task: its edit in this visit to its state");
    each.number("--attempt", set.attempt, INT32_MAX, "With --task: the edit of this attempt");
  }
  const syntax artifacts =
      add_on_run(stet, "artifacts", "List, or write out, the files that tasks kept and reported",
                 artifacts_command);
  artifacts.text("TASK", "", set.task, "Only this task's");
  artifacts.text("-o,--output", "DIR", set.folder,
                 "A new or empty folder to write them into, a folder for each task");
  const syntax apply = add_on_latest_run(
      stet, "apply", "Make an accepted run's changes in the folder that it started from",
      apply_command);
  apply.text("--workspace", "DIR", set.workspace, "Another folder");
  apply.flag("--force", set.force, "Even if the run was not accepted");
}

void add_history(const syntax& stet, options& set) {
  const syntax audit = stet.add(
      "audit", "Derive a run again from its facts; exit 1 if anything differs", audit_command);
  const argument one =
      audit.text("RUN|BUNDLE", "", set.file, "A run's id, or a file that `export` wrote");
  audit.flag("--all", set.all, "All of the team's runs").excludes(one);
  add_period(audit);
  audit.text("--workflow", "NAME", set.workflow, "Only this workflow's runs");
  audit
      .text("--key", "KEY", set.key,
            "The public key that must have signed the bundle: hex, or a file")
      .needs(one);
  audit.text("--head", "HASH", set.head, "The hash that the run's log must end in").needs(one);

  add_on_run(stet, "replay", "Show a run as it stood after any event, running nothing",
             replay_command)
      .number("--to", set.sequence, INT32_MAX, "The event's number (the last)");

  const syntax fork =
      add_on_run(stet, "fork", "Start a run that goes on from another's history", fork_command);
  fork.text("FILE", "", set.file, "A newer workflow file to go on with");
  fork.number("--at", set.sequence, INT32_MAX, "The last event to keep (as late as can be)");
  fork.texts("--limit", "NAME=VALUE", set.limits,
             "A new usd, tokens, time, tasks, transitions, depth or visits.STATE")
      .one_at_a_time();
  fork.text("--id", "ID", set.id, "The new run's id");
  add_follow_flags(fork);

  const syntax judge =
      stet.add("judge", "Judge past runs under another contract, changing nothing", judge_command);
  judge.text("FILE", "", set.file, "The contract, or a workflow that has it").required();
  judge.texts("RUN", "", set.names, "The runs' ids");
  judge.text("--workflow", "NAME", set.workflow, "All ended runs of this workflow");
  add_period(judge);

  const syntax exporting = add_on_run(
      stet, "export", "Write a run and its children into one signed file", export_command);
  exporting.text("-o,--output", "FILE", set.file, "The bundle to write").required();
  exporting.text("--key", "FILE", set.key,
                 "An Ed25519 private key in PEM, in place of this home's own");
  exporting.flag("--force", set.force, "Replace a file that is there");

  const syntax importing =
      stet.add("import", "Audit a bundle, and take its runs in", import_command);
  importing.text("BUNDLE", "", set.file, "A file that `export` wrote").required();
  importing.text("--key", "KEY", set.key, "The public key that must have signed it");

  const syntax erase = stet.add(
      "erase", "Remove ended runs' artifacts for good, and keep their logs", erase_command);
  const argument named = erase.texts("RUN", "", set.names, "The runs' ids; their children go too");
  erase
      .text("--older-than", "TIME", set.older_than,
            "All that ended longer ago, such as 90d, but no baseline")
      .excludes(named);
  add_reason(erase, false);
  erase.flag("--dry-run", set.dry_run, "Only say which runs it would erase");
}

}  // namespace stet::cli::grammar
