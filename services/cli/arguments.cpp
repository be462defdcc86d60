#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.hpp"
#include "services/cli/commands.hpp"
#include "services/cli/terminal.hpp"
#include "services/protocol/version.hpp"

namespace stet::cli {
namespace {

constexpr const char* epilogue = R"(
`run`, `resume` and `wait` exit with the outcome: 0 accepted, 10 rejected, 11 blocked,
12 exhausted, 13 escalated, 14 cancelled. 2 is bad usage or an invalid file, 1 any other failure.
`stet COMMAND --help` tells more.)";

class grammar {
 public:
  grammar() {
    app_.set_version_flag("--version", cat("stet ", version()));
    app_.require_subcommand(1);
    add_running();
    add_people();
    add_ideas();
    add_agents();
    add_reporting();
    add_mail();
    add_mailboxes();
    add_inspecting();
    add_subjects();
    add_history();
    add_checking();
    add_teams();
    add_catalog();
    add_serving();
    add_operating();
    app_.footer(epilogue);
  }

  std::variant<invocation, int> parse(int count, char** arguments) {
    if (count == 1) {
      print_progress(app_.help());
      return 2;
    }
    try {
      app_.parse(count, arguments);
      return asked_;
    } catch (const CLI::Success& done) {
      return app_.exit(done);
    } catch (const CLI::ParseError& mistake) {
      const std::string why = describe(mistake, arguments[1], count > 2 ? arguments[2] : "");
      print_progress(cat("stet: ", plain_line(why), "\n"));
      return 2;
    }
  }

  outline whole() const { return outline_of(app_); }

 private:
  static outline outline_of(const CLI::App& command) {
    outline made{command.get_name(), command.get_description(), command.get_group()};
    for (const CLI::Option* each : command.get_options()) {
      if (each->get_group().empty()) continue;
      outline::argument& own = made.arguments.emplace_back();
      for (const std::string& name : each->get_snames()) own.flags.push_back("-" + name);
      for (const std::string& name : each->get_lnames()) own.flags.push_back("--" + name);
      own.kind = own.flags.empty()            ? each->get_name()
                 : each->get_type_size() == 0 ? ""
                                              : each->get_type_name();
      own.purpose = each->get_description();
      own.is_required = each->get_required();
    }
    for (const CLI::App* each : command.get_subcommands({})) {
      if (!each->get_group().empty()) made.commands.push_back(outline_of(*each));
    }
    return made;
  }

  static std::vector<std::string> commands_in(const CLI::App& family) {
    std::vector<std::string> names;
    for (const CLI::App* each : family.get_subcommands({})) names.push_back(each->get_name());
    return names;
  }

  std::string describe(const CLI::ParseError& mistake, const std::string& first,
                       const std::string& second) const {
    if (!app_.get_subcommands().empty()) {
      const CLI::App& named = *app_.get_subcommands().front();
      const auto inner = named.get_subcommands();
      const std::vector<std::string> members = commands_in(named);
      if (inner.empty() && !members.empty() && first == named.get_name()) {
        if (second.empty() || second.starts_with('-'))
          return cat("name a command after `", first, "`: ", join(members));
        return cat("there is no command `", first, " ", second, "`", suggest(second, members));
      }
      return cat(mistake.what(), "; see `stet ", named.get_name(),
                 inner.empty() ? "" : " " + inner.front()->get_name(), " --help`");
    }
    if (first.starts_with('-')) return "name a command first; see `stet --help`";
    const std::string nearest = suggest(first, commands_in(app_));
    return cat("there is no command `", first, "`",
               nearest.empty() ? "; see `stet --help`" : nearest);
  }

  /// A command that only reads files.
  CLI::App& add_offline(CLI::App& parent, const char* name, const char* purpose, command run) {
    CLI::App& made = *parent.add_subcommand(name, purpose)->group(group_);
    made.callback([this, run] { asked_.run = run; });
    made.add_flag("--json", set_.json, "Print JSON: one object, or one a line for lists");
    return made;
  }

  CLI::App& add(const char* name, const char* purpose, command run) {
    return add(app_, name, purpose, run);
  }

  CLI::App& add(CLI::App& parent, const char* name, const char* purpose, command run) {
    CLI::App& made = add_offline(parent, name, purpose, run);
    text(made, "--server", "URL", set_.server,
         "A shared server, or several nodes with commas between (or STET_SERVER)")
        ->join(',');
    text(made, "--team", "NAME", set_.team,
         "The team, if the token leaves that open (or STET_TEAM)");
    return made;
  }

  CLI::App& add_family(const char* name, const char* purpose) {
    return *app_.add_subcommand(name, purpose)->group(group_)->require_subcommand(1);
  }

  CLI::App& add_on_run(const char* name, const char* purpose, command run) {
    CLI::App& made = add(name, purpose, run);
    text(made, "RUN", "", set_.run, "The run's id")->required();
    return made;
  }

  static CLI::Option* text(CLI::App& of, const char* name, const char* kind, std::string& into,
                           const char* help) {
    return of.add_option(name, into, help)->type_name(kind);
  }

  static CLI::Option* texts(CLI::App& of, const char* name, const char* kind,
                            std::vector<std::string>& into, const char* help) {
    return of.add_option(name, into, help)->type_name(kind);
  }

  static void number(CLI::App& of, const char* name, std::uint32_t& into, std::uint32_t most,
                     const char* help) {
    const auto take = [&into, name, most](const std::string& written) {
      into = number_in<std::uint32_t>(written).value_or(0);
      if (into == 0 || into > most)
        throw CLI::ValidationError(cat(name, " takes a number from 1 to ", most));
    };
    of.add_option_function<std::string>(name, take, help)->type_name("N");
  }

  template <class Number>
  static void whole_number(CLI::App& of, const char* name, Number& into, const char* help) {
    const auto take = [&into, name](const std::string& written) {
      const auto number = number_in<Number>(written);
      const char* range = std::is_signed_v<Number> ? "" : " from 0";
      if (!number) throw CLI::ValidationError(cat(name, " takes a whole number", range));
      into = *number;
    };
    of.add_option_function<std::string>(name, take, help)->type_name("N");
  }

  static CLI::Option* words(CLI::App& of, const char* name, const char* kind,
                            std::vector<std::string>& into, const char* help) {
    return texts(of, name, kind, into, help)->delimiter(',')->allow_extra_args(false);
  }

  void add_log_format(CLI::App& to) {
    text(to, "--log-format", "F", set_.log_format, "text, or json for an object a line (text)")
        ->check(CLI::IsMember({"text", "json"}).description(""));
  }

  void add_input_flags(CLI::App& to) {
    texts(to, "-i,--input", "NAME=VALUE", set_.inputs, "An input, read as its schema's type")
        ->allow_extra_args(false);
    text(to, "--inputs", "FILE", set_.inputs_file, "Inputs, in JSON or YAML");
    whole_number(to, "--priority", set_.run_priority, "In a queue, the highest goes first (0)");
  }

  void add_worker_flags(CLI::App& to) {
    number(to, "--slots", set_.slots, 1000, "How many tasks to run at once (8)");
    texts(to, "--pass-env", "NAME", set_.passed_env,
          "On a shared server, a variable that commands get beside PATH and HOME")
        ->allow_extra_args(false);
    texts(to, "--secret", "NAME", set_.secrets,
          "On a shared server, a variable that tasks may ask for as a secret")
        ->allow_extra_args(false);
    texts(to, "--offers", "CAP", set_.offers,
          "A capability that tasks may require, or several with commas between")
        ->delimiter(',')
        ->allow_extra_args(to.get_name() == "worker");
    texts(to, "--label", "NAME=VALUE", set_.labels,
          "A fact about the worker, recorded with each attempt")
        ->allow_extra_args(false);
  }

  void add_follow_flags(CLI::App& to) {
    to.add_flag("--detach", set_.detach, "Leave it running in the background");
    to.add_flag("--work", set_.work, "On a shared server, also be the run's worker");
    add_worker_flags(to);
  }

  void add_start_flags(CLI::App& run) {
    CLI::Option* file =
        text(run, "FILE", "", set_.file, "The workflow file")->required(run.get_name() != "run");
    if (run.get_name() == "run")
      text(run, "--workflow", "NAME[@N]", set_.workflow,
           "One that the team has published, in place of a file")
          ->excludes(file);
    add_input_flags(run);
    text(run, "--workspace", "DIR", set_.workspace,
         "The folder to start from, in place of the workflow's");
    text(run, "--id", "ID", set_.run, "The run's id; the same request again attaches to it");
    add_follow_flags(run);
  }

  void add_running() {
    group_ = "Run";
    add_start_flags(add("run", "Start a run and show it live", run_command));

    CLI::App& resume =
        add_on_run("resume", "Carry on with a run, lifting any pause", resume_command);
    add_follow_flags(resume);
    resume.add_flag("--background", set_.background)->group("");

    add_on_run("wait", "Watch a run until it ends, without working on it", wait_command);
    add_on_run("pause", "Let running tasks finish, and begin nothing new", pause_command);
    add_reason(add_on_run("cancel", "End a run and stop its processes", cancel_command), false);
    CLI::App& signal = add_on_run("signal", "Send a run a named event", signal_command);
    text(signal, "EVENT", "", set_.event, "The event's name")->required();
    text(signal, "--data", "JSON", set_.data, "Its payload, which expressions read as `event`");
    text(signal, "--subject", "DIGEST", set_.subject, "Only if the subject is still this one");
  }

  void add_reason(CLI::App& to, bool required) {
    text(to, "--reason", "TEXT", set_.reason, "Why, for the record")->required(required);
  }

  void add_people() {
    group_ = "Decide";
    CLI::App& inbox =
        add("inbox", "List what waits for a person, or show one request in full", inbox_command);
    CLI::Option* one = text(inbox, "REQUEST", "", set_.request,
                            "A request's id, such as RUN:12, or a run's for its oldest");
    inbox.add_flag("-f,--follow", set_.follow, "Go on, and print each new request")->excludes(one);

    CLI::App& decide = add("decide", "Answer a request of the inbox", decide_command);
    text(decide, "REQUEST", "", set_.request, "The request's id, such as RUN:12")->required();
    text(decide, "EVENT", "", set_.event, "One of its events")->required();
    add_reason(decide, false);
    text(decide, "--brief", "TEXT", set_.brief,
         "What the next state reads as `brief`; by default the reason");
    text(decide, "--data", "JSON", set_.data, "The event's payload, or the task's output");
    texts(decide, "--take", "IDEA", set_.take,
          "An open idea of the run, which the next state reads in `taken`")
        ->allow_extra_args(false);

    CLI::App& waive =
        add_on_run("waive", "Set one claim aside for the run's present subject", waive_command);
    text(waive, "CLAIM", "", set_.claim, "The claim's name")->required();
    add_reason(waive, true);
    text(waive, "--subject", "DIGEST", set_.subject, "Only if the subject is still this one");

    CLI::App& amend = add_on_run("amend", "Replace the contract of a run in flight", amend_command);
    text(amend, "FILE", "", set_.file, "The whole new contract, or a workflow that has it")
        ->required();
    add_reason(amend, true);

    add_reason(add_on_run("pin", "Make an ended run the baseline of its contract", pin_command),
               false);
    add_reason(add_on_run("unpin", "Undo the `pin` of a run", unpin_command), false);
  }

  void add_ideas() {
    CLI::App& idea = add_family("idea", "Offer, list, promote, give or drop ideas");
    const auto on_idea = [&](const char* name, const char* purpose, command run) -> CLI::App& {
      CLI::App& made = add(idea, name, purpose, run);
      text(made, "IDEA", "", set_.idea, "The idea's id")->required();
      return made;
    };
    CLI::App& offer =
        add(idea, "add", "Offer an idea to the team, or from a task, to its run", idea_add_command);
    text(offer, "TITLE", "", set_.title,
         "One line; an open idea with the same title is merged with it")
        ->required();
    text(offer, "--body", "TEXT", set_.body, "What else there is to say");
    whole_number(offer, "--priority", set_.priority, "The highest comes first (0)");
    text(offer, "--run", "RUN", set_.run, "Offer it to this open run");

    CLI::App& list = add(idea, "list", "List ideas, the best open ones first", idea_list_command);
    text(list, "--run", "RUN", set_.run, "Only those that came from this run, or that it has");
    text(list, "--status", "S", set_.status, "open, taken, promoted or dropped");
    add_start_flags(on_idea("promote", "Start a run with the idea as its input `request`",
                            idea_promote_command));
    text(on_idea("give", "Give an idea of the team's to an open run", idea_give_command), "RUN", "",
         set_.run, "The run's id")
        ->required();
    add_reason(on_idea("drop", "Close an idea", idea_drop_command), true);
  }

  CLI::App& add_on_agent(CLI::App& parent, const char* name, const char* purpose, command run,
                         bool required = true) {
    CLI::App& made = add(parent, name, purpose, run);
    text(made, "AGENT", "", set_.agent, "A standing agent's name, or RUN/ROLE")->required(required);
    return made;
  }

  void add_agents() {
    group_ = "Agents and mail";
    CLI::App& agent = add_family("agent", "Start, list, prompt, wait for or stop agents");
    CLI::App& start =
        add(agent, "start", "Start a standing agent in a terminal", agent_start_command);
    text(start, "NAME", "", set_.agent, "Its name, which is its address")->required();
    texts(start, "COMMAND", "", set_.program, "After `--`, its program and the arguments")
        ->required();
    words(start, "--talk", "OTHER", set_.talk,
          "An agent, or RUN/ROLE, that it may exchange mail with");
    words(start, "--queue", "NAME", set_.queues, "A queue whose `external` tasks it does");
    text(start, "--instructions", "TEXT", set_.instructions,
         "Its role, which every briefing repeats");
    text(start, "--model", "NAME", set_.model, "Its model, for the track record");
    text(start, "--like", "PROGRAM", set_.like, "claude or codex, if the command only wraps one");
    text(start, "--folder", "DIR", set_.folder, "Where it runs (.)");

    CLI::App& list = add(agent, "list", "List agents, worst first", agent_list_command);
    text(list, "--run", "RUN", set_.run, "Only this run's roles");
    list.add_flag("--all", set_.all, "Also standing agents that have been stopped");

    CLI::App& prompt = add_on_agent(agent, "prompt", "Type a prompt, and confirm that it went in",
                                    agent_prompt_command);
    text(prompt, "TEXT", "", set_.text, "The prompt, or - for standard input")->required();
    prompt.add_flag("--when-idle", set_.when_idle, "If it is busy, wait until it is not");
    prompt.add_flag("--force", set_.force, "Type it even if it is busy")->excludes("--when-idle");
    prompt
        .add_flag("--keys", set_.keys,
                  "Press these keys now, by tmux's names, such as 'Down Enter'")
        ->excludes("--when-idle");
    prompt.add_flag("--wait", set_.wait, "Then wait until that turn is over, or blocked");
    text(prompt, "--timeout", "TIME", set_.timeout,
         "How long all that may take (to type it: 30s, or with --when-idle 1h)");

    CLI::App& wait = add_on_agent(
        agent, "wait", "Wait for a state of this incarnation, in this turn", agent_wait_command);
    words(wait, "--for", "STATE", set_.states,
          "working, blocked, idle, done or unknown (the middle three)");
    number(wait, "--turn", set_.turn, INT32_MAX, "Another turn");
    number(wait, "--incarnation", set_.incarnation, INT32_MAX, "Only if it is still this one");
    text(wait, "--timeout", "TIME", set_.timeout, "Give up after this long");

    add_on_agent(agent, "read", "Print its screen", agent_read_command);
    add_on_agent(agent, "brief", "Print its role, contacts and open obligations",
                 agent_brief_command, false);
    add_reason(add_on_agent(agent, "stop", "End its program; its mail and obligations stay",
                            agent_stop_command),
               false);
    add_on_agent(agent, "resume", "Bring back this home's agents that have died",
                 agent_resume_command, false);
    text(add(agent, "record", "Show how each agent's and model's claims have fared",
             agent_record_command),
         "AGENT", "", set_.agent, "A standing agent's name, or WORKFLOW/ROLE");
    CLI::App& review =
        add(agent, "review", "Have accepted work drawn for a second review", agent_review_command);
    text(review, "--rate", "SHARE", set_.rate,
         "The least chance, such as 0.05; a short or poor record has more");
    review.add_flag("--off", set_.off, "Draw no more")->excludes("--rate");

    add_on_agent(app_, "attach", "Join an agent's terminal; Ctrl-B D leaves it", attach_command)
        .add_flag("--read-only", set_.read_only, "Only watch");
  }

  void add_reporting() {
    CLI::App& report = add("report", "From an agent: say how it stands", report_command);
    text(report, "STATE", "", set_.status, "working, blocked, idle, done or unknown")->required();
    text(report, "TEXT", "", set_.text,
         "Why; with `done`, its task's output; - for standard input");
    report.add_flag("--failed", set_.failed, "With `done`, its task has failed");
    report
        .add_option("--conversation", set_.conversation,
                    "What it gets as STET_CONVERSATION after a restart")
        ->type_name("ID");
    report.add_flag("--compacted", set_.compacted,
                    "It has lost its context, and is to be briefed again");
    add("hook", "From Claude Code or Codex: report the hook event on standard input", hook_command);
  }

  CLI::App& add_on_mail(const char* name, const char* purpose, command run) {
    CLI::App& made = add(*app_.get_subcommand("mail"), name, purpose, run);
    text(made, "ID", "", set_.request, "The message's id, such as @alice:7")->required();
    return made;
  }

  void add_sender(CLI::App& to) {
    text(to, "--as", "RUN/ROLE", set_.as, "For a person, a human role to act as");
  }

  void add_mail() {
    CLI::App& mail = add_family("mail", "Send, read and answer mail, and see who owes what");
    CLI::App& send = add(mail, "send", "Send mail along an edge; exit 1 if it is a dead letter",
                         mail_send_command);
    text(send, "TEXT", "", set_.text, "The message, or - for standard input")->required();
    text(send, "--to", "WHO", set_.to, "A role, a standing agent, RUN/ROLE or `operator`")
        ->required();
    CLI::Option* asks = send.add_flag("--reply-required", set_.reply_required,
                                      "Open a request, which only a reply fills");
    text(send, "--within", "TIME", set_.within, "When the request is overdue (1h)")->needs(asks);
    text(send, "--expires", "TIME", set_.expires, "How long it may lie unread (1d)");
    text(send, "--thread", "ID", set_.thread, "The thread that it goes on with");
    add_sender(send);

    CLI::App& pop = add(mail, "pop", "Take the oldest unread message; exit 1 if there is none",
                        mail_pop_command);
    number(pop, "--most", set_.limit, 100, "Up to this many");
    add_sender(pop);

    CLI::App& reply = add_on_mail("reply", "Fill a request", mail_reply_command);
    text(reply, "TEXT", "", set_.text, "The reply, or - for standard input")->required();
    add_sender(reply);

    CLI::App& verdict =
        add_on_mail("verdict", "Judge the reply to a request of your own", mail_verdict_command);
    text(verdict, "VERDICT", "", set_.event, "pass or fail")->required();
    add_reason(verdict, false);
    text(add_on_mail("redeliver", "Send a dead letter again", mail_redeliver_command), "--to",
         "WHO", set_.to, "Another recipient");
    add_reason(
        add_on_mail("drop", "Forget a dead letter, or withdraw an open request", mail_drop_command),
        false);
  }

  void add_mailboxes() {
    CLI::App& mail = *app_.get_subcommand("mail");
    text(add_on_agent(mail, "list", "Show unread mail, and leave it unread", mail_list_command,
                      false),
         "--thread", "ID", set_.thread, "All that has arrived in a thread instead")
        ->excludes("AGENT");
    add_on_agent(mail, "owed", "List open requests, and verdicts that are owed", mail_owed_command,
                 false);
    add(mail, "dead", "List dead letters, with their causes", mail_dead_command);
    CLI::App& watch =
        add_on_agent(mail, "watch", "Print all that arrives in a mailbox, from its start on",
                     mail_watch_command, false);
    whole_number(watch, "--after", set_.after, "Only what came after this cursor");
  }

  void add_inspecting() {
    group_ = "Inspect";
    CLI::App& status =
        add("status", "Show all agents and open runs, worst first, or one run", status_command);
    CLI::Option* one = text(status, "RUN", "", set_.run, "The run's id");
    status.add_flag("--line", set_.line, "Only the counts, in one line for a status bar")
        ->excludes(one);
    status.add_flag("--watch", set_.follow, "Go on, and show each change");
    CLI::App& list = add("list", "List runs, newest first", list_command);
    text(list, "--workflow", "NAME", set_.workflow, "Only this workflow's");
    text(list, "--outcome", "END", set_.outcome, "Only those that ended so");
    text(list, "--parent", "RUN", set_.run, "Only this run's children");
    list.add_flag("--open", set_.open, "Only those that have not ended");
    text(list, "--search", "WORDS", set_.search,
         "Only those with each word in their id, workflow or request");
    add_period(list);
    number(list, "--limit", set_.limit, INT32_MAX, "At most this many");
    CLI::App& ui = add("ui", "Open the web console, by a link that works once", ui_command);
    number(ui, "--port", set_.port, 65535, "Its port on this machine (any free one)");
    ui.add_flag("--no-open", set_.no_open, "Only print the link");
    add_on_run("explain", "Say why a run stands where it does, and whose move it is",
               explain_command);
    add_on_run("record", "Print a run's task record, as Markdown", record_command);
    CLI::App& history = add("history", "List a contract's runs, with their metrics and flaky cases",
                            history_command);
    text(history, "FILE|RUN", "", set_.file, "A workflow file, or a run, that has the contract")
        ->required();
    number(history, "--limit", set_.limit, INT32_MAX, "At most this many runs (20)");
    add_on_run("log", "Print the events of a run, or of @AGENT, +ideas, +track or +team",
               log_command)
        .add_flag("-f,--follow", set_.follow, "Go on until the run ends");

    CLI::App& output =
        add_on_run("output", "Print all that a task printed, or has so far", output_command);
    text(output, "TASK", "", set_.task, "The task's name")->required();
    number(output, "--visit", set_.visit, INT32_MAX, "An earlier visit to its state");
    output.add_flag("--base", set_.base, "Its attempt on the base, before the first state")
        ->excludes("--visit");
    number(output, "--attempt", set_.attempt, INT32_MAX, "An earlier attempt");
    output.add_flag("-f,--follow", set_.follow, "Go on until the attempt ends");
    output.add_flag("--raw", set_.raw, "Keep control sequences and invalid UTF-8");
  }

  void add_subjects() {
    group_ = "Take the work";
    add_on_run("diff", "Print the run's changes as a patch", diff_command)
        .add_flag("--raw", set_.raw, "Keep control sequences as they are");
    text(add_on_run("checkout", "Write the run's subject into a new folder", checkout_command),
         "DIR", "", set_.folder, "A new or empty folder")
        ->required();
    CLI::App& artifacts =
        add_on_run("artifacts", "List, or write out, the files that tasks kept and reported",
                   artifacts_command);
    text(artifacts, "TASK", "", set_.task, "Only this task's");
    text(artifacts, "-o,--output", "DIR", set_.folder,
         "A new or empty folder to write them into, a folder for each task");
    CLI::App& apply =
        add_on_run("apply", "Make an accepted run's changes in the folder that it started from",
                   apply_command);
    text(apply, "--workspace", "DIR", set_.workspace, "Another folder");
    apply.add_flag("--force", set_.force, "Even if the run was not accepted");
  }

  void add_period(CLI::App& to) {
    text(to, "--since", "TIME", set_.since,
         "Only runs that started since then, such as 7d or 2030-01-31");
    text(to, "--until", "TIME", set_.until, "Only those that started before then");
  }

  void add_history() {
    group_ = "Audit and reuse";
    CLI::App& audit = add("audit", "Derive a run again from its facts; exit 1 if anything differs",
                          audit_command);
    CLI::Option* one =
        text(audit, "RUN|BUNDLE", "", set_.file, "A run's id, or a file that `export` wrote");
    audit.add_flag("--all", set_.all, "All of the team's runs")->excludes(one);
    add_period(audit);
    text(audit, "--workflow", "NAME", set_.workflow, "Only this workflow's runs");
    text(audit, "--key", "KEY", set_.key,
         "The public key that must have signed the bundle: hex, or a file")
        ->needs(one);
    text(audit, "--head", "HASH", set_.head, "The hash that the run's log must end in")->needs(one);

    number(add_on_run("replay", "Show a run as it stood after any event, running nothing",
                      replay_command),
           "--to", set_.sequence, INT32_MAX, "The event's number (the last)");

    CLI::App& fork =
        add_on_run("fork", "Start a run that goes on from another's history", fork_command);
    text(fork, "FILE", "", set_.file, "A newer workflow file to go on with");
    number(fork, "--at", set_.sequence, INT32_MAX, "The last event to keep (as late as can be)");
    texts(fork, "--limit", "NAME=VALUE", set_.limits,
          "A new usd, tokens, time, tasks, transitions, depth or visits.STATE")
        ->allow_extra_args(false);
    text(fork, "--id", "ID", set_.id, "The new run's id");
    add_follow_flags(fork);

    CLI::App& judge =
        add("judge", "Judge past runs under another contract, changing nothing", judge_command);
    text(judge, "FILE", "", set_.file, "The contract, or a workflow that has it")->required();
    texts(judge, "RUN", "", set_.names, "The runs' ids");
    text(judge, "--workflow", "NAME", set_.workflow, "All ended runs of this workflow");
    add_period(judge);

    CLI::App& exporting =
        add_on_run("export", "Write a run and its children into one signed file", export_command);
    text(exporting, "-o,--output", "FILE", set_.file, "The bundle to write")->required();
    text(exporting, "--key", "FILE", set_.key,
         "An Ed25519 private key in PEM, in place of this home's own");
    exporting.add_flag("--force", set_.force, "Replace a file that is there");

    CLI::App& importing = add("import", "Audit a bundle, and take its runs in", import_command);
    text(importing, "BUNDLE", "", set_.file, "A file that `export` wrote")->required();
    text(importing, "--key", "KEY", set_.key, "The public key that must have signed it");

    CLI::App& erase =
        add("erase", "Remove ended runs' artifacts for good, and keep their logs", erase_command);
    CLI::Option* named =
        texts(erase, "RUN", "", set_.names, "The runs' ids; their children go too");
    text(erase, "--older-than", "TIME", set_.older_than,
         "All that ended longer ago, such as 90d, but no baseline")
        ->excludes(named);
    add_reason(erase, false);
    erase.add_flag("--dry-run", set_.dry_run, "Only say which runs it would erase");
  }

  void add_checking() {
    group_ = "Write and check files";
    CLI::App& init =
        add_offline(app_, "init", "Write a first workflow for a project's tests", init_command);
    text(init, "DIR", "", set_.folder, "The project's folder (.)");
    text(init, "--agent", "AGENT", set_.agent,
         "claude-code, codex, or a shell command that reads its prompt on standard input");
    text(init, "--stack", "NAME", set_.stack,
         "pytest, npm, go, cargo, cmake or maven, if the folder leaves it open");
    text(init, "-o,--output", "FILE", set_.file, "Where to write it (DIR/stet.yaml)");
    init.add_flag("--force", set_.force, "Replace a file that is there");
    add_offline(app_, "schema", "Print the JSON Schema of a workflow file, for editors",
                schema_command);
    text(add_offline(app_, "check", "Explore all that a workflow can do; exit 2 on an error",
                     check_command),
         "FILE", "", set_.file, "The workflow file")
        ->required();
    CLI::App& graph =
        add_offline(app_, "graph", "Draw a workflow's state machine or its tasks", graph_command);
    text(graph, "FILE", "", set_.file, "The workflow file")->required();
    text(graph, "--format", "F", set_.format,
         "mermaid, dot, or matrix for a table of states and events (mermaid)");
    graph.add_flag("--tasks", set_.tasks, "The task graph");
    text(add_offline(app_, "test", "Play scripted results to a workflow, executing nothing",
                     test_command),
         "FILE", "", set_.file, "NAME.test.yaml, or the workflow NAME.yaml beside it")
        ->required();
    CLI::App& evidence = add_family("evidence", "`evidence read`: show what a report yields");
    CLI::App& read =
        add_offline(evidence, "read", "Show what a report yields; exit 11 if it is unhealthy",
                    evidence_read_command);
    text(read, "FILE", "", set_.file, "The report")->required();
    text(read, "--format", "F", set_.format,
         "junit, tap, go-test, json, events, google-benchmark, hyperfine, sarif, lcov, cobertura "
         "or file")
        ->required();
  }

  void add_teams() {
    group_ = "Share a server";
    CLI::App& team = add_family("team", "Make teams, and set or show a team's policy");
    CLI::App& create = add(team, "create", "Make a team, and print its first administrator's token",
                           team_create_command);
    text(create, "NAME", "", set_.name, "Its name; `stet` is that of the server's administrators")
        ->required();
    text(create, "--admin", "PRINCIPAL", set_.principal, "Its first administrator")->required();
    text(create, "--expires", "TIME", set_.expires, "How long the token lasts (90d)");
    add(team, "list", "List the server's teams", team_list_command);
    add(team, "show", "Print the team's policy", team_show_command);
    CLI::App& apply = add(team, "apply", "Replace the team's policy", team_apply_command);
    text(apply, "FILE", "", set_.file, "The policy file")->required();
    apply.add_flag("--dry-run", set_.dry_run, "Only check the file");
    CLI::App& share =
        add(team, "share", "Set the most that a team's queue may claim of the common pool",
            team_share_command);
    text(share, "NAME", "", set_.name, "The team")->required();
    text(share, "MOST", "", set_.share, "The largest `share`, or 0 for none (10)")->required();
    add(team, "webhooks", "List the team's webhooks, with their secrets and faults",
        team_webhooks_command);

    CLI::App& token = add_family("token", "Make, list or revoke the team's tokens");
    CLI::App& issue =
        add(token, "create", "Print a new token, which no server stores", token_create_command);
    text(issue, "PRINCIPAL", "", set_.principal, "A member, or any name for a worker")->required();
    words(issue, "--may", "PERMISSION", set_.permissions,
          "Only these of view, operate, approve, administer, amend and waive");
    words(issue, "--queue", "NAME", set_.queues,
          "A queue that it may work for, or '*'; alone, this makes a worker's token");
    text(issue, "--expires", "TIME", set_.expires, "How long it lasts (90d)");
    add(token, "list", "List the tokens that are in force", token_list_command);
    CLI::App& revoke = add(token, "revoke", "End a token on every node", token_revoke_command);
    text(revoke, "ID", "", set_.id, "Its id, or the token itself")->required();
    add_reason(revoke, false);

    add("whoami", "Say whom the server takes you for, and what you may do", whoami_command);
    CLI::App& spend =
        add("spend", "Show what has been spent, by team, workflow and model", spend_command);
    text(spend, "--since", "TIME", set_.since,
         "From that day on, in UTC, such as 7d or 2030-01-31 (this month)");
    text(spend, "--until", "TIME", set_.until, "Up to and including that day");
    words(spend, "--by", "WHAT", set_.groupings, "Only by these of team, workflow and model");
    spend.add_flag("--all", set_.all, "Of all teams, for an administrator of the server");
  }

  void add_catalog() {
    CLI::App& workflow = add_family("workflow", "Keep named, versioned workflows on the server");
    CLI::App& publish = add(workflow, "publish", "Store a workflow as the next version of its name",
                            workflow_publish_command);
    text(publish, "FILE", "", set_.file, "The workflow file")->required();
    text(publish, "--name", "NAME", set_.name, "In place of the workflow's own");
    text(add(workflow, "list", "List the latest of each, or the versions of one",
             workflow_list_command),
         "NAME", "", set_.workflow, "A workflow's name");
    text(add(workflow, "show", "Print one as it was written", workflow_show_command), "NAME", "",
         set_.workflow, "NAME, or NAME@VERSION")
        ->required();

    CLI::App& schedule = add_family("schedule", "Start a published workflow at set times");
    CLI::App& set = add(schedule, "set", "Make or replace a schedule", schedule_set_command);
    text(set, "NAME", "", set_.name, "Its name, which begins the ids of its runs")->required();
    text(set, "--workflow", "NAME[@N]", set_.workflow, "With no version, the latest at each firing")
        ->required();
    text(set, "--cron", "TIMES", set_.cron,
         "Minute, hour, day, month and weekday, such as '30 2 * * mon-fri'")
        ->required();
    text(set, "--zone", "ZONE", set_.zone, "Such as Europe/Paris (UTC)");
    text(set, "--overlap", "RULE", set_.overlap,
         "If its last run is open: skip, wait, replace or allow (skip)");
    text(set, "--workspace", "DIR", set_.workspace,
         "A folder that each run starts from, as it is now");
    add_input_flags(set);
    add(schedule, "list", "List schedules, with their next and last firing", schedule_list_command);
    text(add(schedule, "remove", "Remove one; its runs go on", schedule_remove_command), "NAME", "",
         set_.name, "Its name")
        ->required();
  }

  void add_serving() {
    group_ = "Operate";
    CLI::App& serve = add_offline(app_, "serve", "Run the server in the foreground", serve_command);
    server::network_flags& network = set_.network;
    text(serve, "--listen", "HOST:PORT", network.listen, "Also serve TCP, to callers with a token");
    serve.add_flag("--no-auth", network.no_auth,
                   "For trials on loopback: take every caller for the owner");
    text(serve, "--tls-cert", "FILE", network.tls_cert,
         "Its certificate chain, which it reads again when that changes");
    text(serve, "--tls-key", "FILE", network.tls_key, "That certificate's key");
    text(serve, "--tls-ca", "FILE", network.tls_ca,
         "The authority of the other nodes' certificates (the system's)");
    serve
        .add_flag("--no-tls", network.no_tls,
                  "Beyond loopback with no TLS, where something else encrypts")
        ->excludes("--tls-cert");
    text(serve, "--oidc", "FILE", network.oidc, "The OpenID Connect issuers whose JWTs it takes");
    words(serve, "--webhook-allow", "URL", network.webhook_roots,
          "Teams' webhooks may lie under this (or STET_WEBHOOK_ALLOW)");
    text(serve, "--metrics", "HOST:PORT", network.metrics,
         "Serve /metrics, /ready and /live there, with no token or TLS");
    text(serve, "--otlp", "URL", network.otlp,
         "An OpenTelemetry collector for runs' traces (or STET_OTLP)");
    add_log_format(serve);
    text(serve, "--advertise", "URL", network.advertise, "By which other nodes reach this one");
    text(serve, "--cluster-key", "FILE", network.cluster_key,
         "A secret that all nodes have, and nobody else");
    text(serve, "--artifacts", "DIR|URL", set_.artifacts,
         "The artifact store, a folder or s3://BUCKET/PREFIX, in place of the one in STET_HOME");
    text(serve, "--kafka", "BROKERS", set_.kafka.brokers,
         "Be a node of the cluster whose log is there (or STET_KAFKA)");
    text(serve, "--topic", "T", set_.kafka.topic, "The log's topic (or STET_TOPIC; stet)");
    number(serve, "--partitions", set_.kafka.partitions, 1024,
           "How many partitions the log has (16)");
    text(serve, "--kafka-config", "FILE", set_.kafka.options_file,
         "librdkafka's settings, a NAME=VALUE a line (or STET_KAFKA_CONFIG)");
    texts(serve, "--kafka-option", "NAME=VALUE", set_.kafka.options, "One such setting")
        ->allow_extra_args(false);
  }

  void add_operating() {
    CLI::App& worker = add("worker", "Serve queues until stopped", worker_command);
    texts(worker, "--queue", "NAME", set_.queues, "The queues; a role's own is named after it")
        ->required();
    add_worker_flags(worker);

    text(worker, "--drain", "TIME", set_.drain,
         "How long running tasks may go on after SIGTERM (10m)");
    add_log_format(worker);
    add("mcp", "Serve an agent over MCP, on standard input and output", mcp_command);
    add("workers", "List the workers that are about, with what they offer", workers_command);
    add("cluster", "Show which node owns which partitions", cluster_command)
        .add_flag("--digest", set_.digest, "Also a digest of the projections, to compare nodes by");
    add("migrate", "Copy all of this home's history to a shared server", migrate_command);
    add("rebuild", "Drop the projections and replay the log", rebuild_command);
    add_offline(app_, "stop", "Stop the local server, until something needs it", stop_command);
    add("doctor", "Check this machine, and its way to the server", doctor_command);
    text(add_offline(app_, "completion", "Print the script that completes commands in a shell",
                     completion_command),
         "SHELL", "", set_.name, "bash, zsh or fish")
        ->required();
    add_offline(app_, "manual", "Print the manual page, in roff", manual_command).group("");
  }

  CLI::App app_{"Stet runs agents' work, and accepts it only when evidence proves it.", "stet"};
  invocation asked_;
  options& set_ = asked_.given;
  std::string group_;
};

}  // namespace

outline outline_of_stet() { return grammar().whole(); }

std::variant<invocation, int> parse_arguments(int count, char** arguments) {
  return grammar().parse(count, arguments);
}

}  // namespace stet::cli
