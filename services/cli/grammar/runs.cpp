#include "services/cli/command_table.hpp"
#include "services/cli/grammar/grammar.hpp"

namespace stet::cli::grammar {
namespace {

void add_start_flags(const syntax& run) {
  options& set = run.given();
  const argument file =
      run.text("FILE", "", set.file, "The workflow file").required(run.name() != "run");
  if (run.name() == "run")
    run.text("--workflow", "NAME[@N]", set.workflow,
             "One that the team has published, in place of a file")
        .excludes(file);
  add_input_flags(run);
  run.text("--workspace", "DIR", set.workspace,
           "The folder to start from, in place of the workflow's");
  run.text("--id", "ID", set.run, "The run's id; the same request again attaches to it");
  add_follow_flags(run);
}

}  // namespace

void add_running(const syntax& stet, options& set) {
  const syntax doing =
      stet.add("do", "Have this project's agent do something, under its stet.yaml", do_command);
  doing.text("REQUEST", "", set.text, "What to do").required();
  add_input_flags(doing);
  doing.text("--id", "ID", set.run, "The run's id; the same request again attaches to it");
  add_follow_flags(doing);
  add_start_flags(stet.add("run", "Start a run and show it live", run_command));

  const syntax resume =
      add_on_run(stet, "resume", "Carry on with a run, lifting any pause", resume_command);
  add_follow_flags(resume);
  resume.flag("--background", set.background, "").hidden();

  add_on_run(stet, "wait", "Watch a run until it ends, without working on it", wait_command);
  add_on_run(stet, "pause", "Let running tasks finish, and begin nothing new", pause_command);
  add_reason(add_on_run(stet, "cancel", "End a run and stop its processes", cancel_command), false);
  const syntax signal = add_on_run(stet, "signal", "Send a run a named event", signal_command);
  signal.text("EVENT", "", set.event, "The event's name").required();
  signal.text("--data", "JSON", set.data, "Its payload, which expressions read as `event`");
  signal.text("--subject", "DIGEST", set.subject, "Only if the subject is still this one");
}

void add_people(const syntax& stet, options& set) {
  const syntax inbox =
      stet.add("inbox", "List what waits for a person, or show one request in full", inbox_command);
  const argument one = inbox.text("REQUEST", "", set.request,
                                  "A request's id, such as RUN:12, or a run's for its oldest");
  inbox.flag("-f,--follow", set.follow, "Go on, and print each new request").excludes(one);

  const syntax decide = stet.add("decide", "Answer a request of the inbox", decide_command);
  decide.text("REQUEST", "", set.request, "The request's id, such as RUN:12").required();
  decide.text("EVENT", "", set.event, "One of its events").required();
  add_reason(decide, false);
  decide.text("--brief", "TEXT", set.brief,
              "What the next state reads as `brief`; by default the reason");
  decide.text("--data", "JSON", set.data, "The event's payload, or the task's output");
  decide
      .texts("--take", "IDEA", set.take,
             "An open idea of the run, which the next state reads in `taken`")
      .one_at_a_time();

  const syntax waive =
      add_on_run(stet, "waive", "Set one claim aside for the run's present subject", waive_command);
  waive.text("CLAIM", "", set.claim, "The claim's name").required();
  add_reason(waive, true);
  waive.text("--subject", "DIGEST", set.subject, "Only if the subject is still this one");

  const syntax amend =
      add_on_run(stet, "amend", "Replace the contract of a run in flight", amend_command);
  amend.text("FILE", "", set.file, "The whole new contract, or a workflow that has it").required();
  add_reason(amend, true);

  add_reason(add_on_run(stet, "pin", "Make an ended run the baseline of its contract", pin_command),
             false);
  add_reason(add_on_run(stet, "unpin", "Undo the `pin` of a run", unpin_command), false);
}

void add_ideas(const syntax& stet, options& set) {
  const syntax idea = stet.add_family("idea", "Offer, list, promote, give or drop ideas");
  const auto on_idea = [&](const char* name, const char* purpose, command run) {
    const syntax made = idea.add(name, purpose, run);
    made.text("IDEA", "", set.idea, "The idea's id").required();
    return made;
  };
  const syntax offer =
      idea.add("add", "Offer an idea to the team, or from a task, to its run", idea_add_command);
  offer.text("TITLE", "", set.title, "One line; an open idea with the same title is merged with it")
      .required();
  offer.text("--body", "TEXT", set.body, "What else there is to say");
  offer.whole_number("--priority", set.priority, "The highest comes first (0)");
  offer.text("--run", "RUN", set.run, "Offer it to this open run");

  const syntax list = idea.add("list", "List ideas, the best open ones first", idea_list_command);
  list.text("--run", "RUN", set.run, "Only those that came from this run, or that it has");
  list.text("--status", "S", set.status, "open, taken, promoted or dropped");
  add_start_flags(
      on_idea("promote", "Start a run with the idea as its input `request`", idea_promote_command));
  on_idea("give", "Give an idea of the team's to an open run", idea_give_command)
      .text("RUN", "", set.run, "The run's id")
      .required();
  add_reason(on_idea("drop", "Close an idea", idea_drop_command), true);
}

}  // namespace stet::cli::grammar
