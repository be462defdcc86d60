#include "services/cli/command_table.hpp"
#include "services/cli/grammar/grammar.hpp"

namespace stet::cli::grammar {
namespace {

syntax add_on_agent(const syntax& to, const char* name, const char* purpose, command run,
                    bool required = true) {
  const syntax made = to.add(name, purpose, run);
  made.text("AGENT", "", to.given().agent, "A standing agent's name, or RUN/ROLE")
      .required(required);
  return made;
}

syntax add_on_mail(const syntax& to, const char* name, const char* purpose, command run) {
  const syntax made = to.add(name, purpose, run);
  made.text("ID", "", to.given().request, "The message's id, such as @alice:7").required();
  return made;
}

void add_sender(const syntax& to) {
  to.text("--as", "RUN/ROLE", to.given().as, "For a person, a human role to act as");
}

void add_mailboxes(const syntax& mail, options& set) {
  add_on_agent(mail, "list", "Show unread mail, and leave it unread", mail_list_command, false)
      .text("--thread", "ID", set.thread, "All that has arrived in a thread instead")
      .excludes("AGENT");
  add_on_agent(mail, "owed", "List open requests, and verdicts that are owed", mail_owed_command,
               false);
  mail.add("dead", "List dead letters, with their causes", mail_dead_command);
  const syntax watch =
      add_on_agent(mail, "watch", "Print all that arrives in a mailbox, from its start on",
                   mail_watch_command, false);
  watch.whole_number("--after", set.after, "Only what came after this cursor");
}

}  // namespace

void add_agents(const syntax& stet, options& set) {
  const syntax agent = stet.add_family("agent", "Start, list, prompt, wait for or stop agents");
  const syntax start =
      agent.add("start", "Start a standing agent in a terminal", agent_start_command);
  start.text("NAME", "", set.agent, "Its name, which is its address").required();
  start.texts("COMMAND", "", set.program, "After `--`, its program and the arguments").required();
  start.words("--talk", "OTHER", set.talk, "An agent, or RUN/ROLE, that it may exchange mail with");
  start.words("--queue", "NAME", set.queues, "A queue whose `external` tasks it does");
  start.text("--instructions", "TEXT", set.instructions, "Its role, which every briefing repeats");
  start.text("--model", "NAME", set.model, "Its model, for the track record");
  start.text("--like", "PROGRAM", set.like, "claude or codex, if the command only wraps one");
  start.text("--folder", "DIR", set.folder, "Where it runs (.)");

  const syntax list = agent.add("list", "List agents, worst first", agent_list_command);
  list.text("--run", "RUN", set.run, "Only this run's roles");
  list.flag("--all", set.all, "Also standing agents that have been stopped");

  const syntax prompt = add_on_agent(agent, "prompt", "Type a prompt, and confirm that it went in",
                                     agent_prompt_command);
  prompt.text("TEXT", "", set.text, "The prompt, or - for standard input").required();
  prompt.flag("--when-idle", set.when_idle, "If it is busy, wait until it is not");
  prompt.flag("--force", set.force, "Type it even if it is busy").excludes("--when-idle");
  prompt.flag("--keys", set.keys, "Press these keys now, by tmux's names, such as 'Down Enter'")
      .excludes("--when-idle");
  prompt.flag("--wait", set.wait, "Then wait until that turn is over, or blocked");
  prompt.text("--timeout", "TIME", set.timeout,
              "How long all that may take (to type it: 30s, or with --when-idle 1h)");

  const syntax wait = add_on_agent(
      agent, "wait", "Wait for a state of this incarnation, in this turn", agent_wait_command);
  wait.words("--for", "STATE", set.states,
             "working, blocked, idle, done or unknown (the middle three)");
  wait.number("--turn", set.turn, INT32_MAX, "Another turn");
  wait.number("--incarnation", set.incarnation, INT32_MAX, "Only if it is still this one");
  wait.text("--timeout", "TIME", set.timeout, "Give up after this long");

  add_on_agent(agent, "read", "Print its screen", agent_read_command);
  add_on_agent(agent, "brief", "Print its role, contacts and open obligations", agent_brief_command,
               false);
  add_reason(add_on_agent(agent, "stop", "End its program; its mail and obligations stay",
                          agent_stop_command),
             false);
  add_on_agent(agent, "resume", "Bring back this home's agents that have died",
               agent_resume_command, false);
  agent.add("record", "Show how each agent's and model's claims have fared", agent_record_command)
      .text("AGENT", "", set.agent, "A standing agent's name, or WORKFLOW/ROLE");
  const syntax review =
      agent.add("review", "Have accepted work drawn for a second review", agent_review_command);
  review.text("--rate", "SHARE", set.rate,
              "The least chance, such as 0.05; a short or poor record has more");
  review.flag("--off", set.off, "Draw no more").excludes("--rate");

  add_on_agent(stet, "attach", "Join an agent's terminal; Ctrl-B D leaves it", attach_command)
      .flag("--read-only", set.read_only, "Only watch");
}

void add_reporting(const syntax& stet, options& set) {
  const syntax report = stet.add("report", "From an agent: say how it stands", report_command);
  report.text("STATE", "", set.status, "working, blocked, idle, done or unknown").required();
  report.text("TEXT", "", set.text, "Why; with `done`, its task's output; - for standard input");
  report.flag("--failed", set.failed, "With `done`, its task has failed");
  report.text("--conversation", "ID", set.conversation,
              "What it gets as STET_CONVERSATION after a restart");
  report.flag("--compacted", set.compacted, "It has lost its context, and is to be briefed again");
  stet.add("hook", "From Claude Code or Codex: report the hook event on standard input",
           hook_command);
}

void add_mail(const syntax& stet, options& set) {
  const syntax mail = stet.add_family("mail", "Send, read and answer mail, and see who owes what");
  const syntax send =
      mail.add("send", "Send mail along an edge; exit 1 if it is a dead letter", mail_send_command);
  send.text("TEXT", "", set.text, "The message, or - for standard input").required();
  send.text("--to", "WHO", set.to, "A role, a standing agent, RUN/ROLE or `operator`").required();
  const argument asks =
      send.flag("--reply-required", set.reply_required, "Open a request, which only a reply fills");
  send.text("--within", "TIME", set.within, "When the request is overdue (1h)").needs(asks);
  send.text("--expires", "TIME", set.expires, "How long it may lie unread (1d)");
  send.text("--thread", "ID", set.thread, "The thread that it goes on with");
  add_sender(send);

  const syntax pop =
      mail.add("pop", "Take the oldest unread message; exit 1 if there is none", mail_pop_command);
  pop.number("--most", set.limit, 100, "Up to this many");
  add_sender(pop);

  const syntax reply = add_on_mail(mail, "reply", "Fill a request", mail_reply_command);
  reply.text("TEXT", "", set.text, "The reply, or - for standard input").required();
  add_sender(reply);

  const syntax verdict = add_on_mail(mail, "verdict", "Judge the reply to a request of your own",
                                     mail_verdict_command);
  verdict.text("VERDICT", "", set.event, "pass or fail").required();
  add_reason(verdict, false);
  add_on_mail(mail, "redeliver", "Send a dead letter again", mail_redeliver_command)
      .text("--to", "WHO", set.to, "Another recipient");
  add_reason(add_on_mail(mail, "drop", "Forget a dead letter, or withdraw an open request",
                         mail_drop_command),
             false);
  add_mailboxes(mail, set);
}

}  // namespace stet::cli::grammar
