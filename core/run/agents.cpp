// An agent's life in its terminal, what is seen of it, and what is typed at it.

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/address.hpp"
#include "core/operations/agent_state.hpp"
#include "core/run/assignment.hpp"
#include "core/run/operating.hpp"
#include "core/run/roster.hpp"
#include "core/run/rules.hpp"
#include "core/run/upkeep.hpp"
#include "core/team/rights.hpp"

namespace stet::run {
namespace {

using sight = v1::Sighting;

constexpr int most_prompts = 20;
constexpr std::size_t longest_launch = 64 * kib;

result<const v1::AgentRow*> find_terminal(const draft& to, const std::string& address) {
  const v1::AgentRow& row = to.run().agents[address];
  if (row.has_terminal()) return &row;
  if (!has_mailbox(to.run(), to.flow(), address))
    return no_such_agent(to.run(), to.flow(), address);
  return fail(errc::failed_precondition, "`", address,
              "` has no terminal; only a standing agent has one, and a role with `use: terminal` "
              "once its first task has begun");
}

result<const v1::AgentRow*> find_alive(const draft& to, const std::string& address) {
  const v1::AgentRow* row = STET_TRY(find_terminal(to, address));
  if (row->alive() && !row->latest().silent()) return row;
  const std::string mend =
      !row->latest().stale().empty()
          ? cat("bring it back with `stet agent resume ", address, "` on ", row->terminal().host())
      : to.run().is_run() ? "its role's next task starts it again"
                          : "start it anew with `stet agent start`";
  return fail(errc::failed_precondition, "`", address,
              "` is not running: ", describe_agent(to.run(), address).seen().detail(), "; ", mend);
}

/// Hooks and screens say the same over and over, and only a change is an event.
void record_change(draft& to, v1::AgentObserved latest) {
  if (to.as_recorded(latest).SerializeAsString() ==
      to.run().agents[latest.agent()].latest().SerializeAsString())
    return;
  const std::string role = operations::role_in(latest.agent());
  to.record_asked(std::move(latest), role);
}

void end_agent(draft& to, const std::string& address, const std::string& reason, bool lost) {
  v1::AgentEnded ended;
  ended.set_agent(address);
  ended.set_reason(plain_line(clip(reason, 300)));
  ended.set_lost(lost);
  to.record_asked(std::move(ended));
}

/// A worker has a say only over the roles of its own queues.
status check_may_direct(const draft& to, const std::string& address) {
  const v1::Rights& rights = team::rights_of(to.asked().by);
  const auto role = to.flow().roles.find(operations::role_in(address));
  if (rights.operates() ||
      (role != to.flow().roles.end() && team::serves(rights, role->second.queue)))
    return {};
  return fail(errc::permission_denied, "`", to.asked().by.name(), "` may not direct `", address,
              "`, which needs the permission `operate`, or its role's queue");
}

status check_terminal(const draft& to, const std::string& address, const v1::Terminal& terminal) {
  if (terminal.ByteSizeLong() > longest_launch)
    return invalid("an agent's command, contacts and instructions may take ",
                   format_size(longest_launch), " together; put the rest in a file");
  for (const std::string& contact : terminal.talk()) {
    STET_TRY(operations::check_address(contact));
    if (is_for_the_policy(to, address, contact) && !has_edge(to, address, contact))
      return fail(errc::permission_denied, "the team's policy has no edge between `", address,
                  "` and `", contact, "`; an administrator adds one under `talk`");
  }
  if (operations::role_in(address).empty()) return operations::check_agent_name(address);
  const auto role = to.flow().roles.find(operations::role_in(address));
  if (role == to.flow().roles.end() || !role->second.is_terminal())
    return invalid("`", address, "` is no role with `use: terminal`");
  return is_done_with_agents(to.run()) ? refusal_of_ended(to.run()) : status();
}

status begin_typing(draft& to, const v1::AgentRow& row, const v1::WitnessRequest::Typing& typing) {
  const auto found = std::ranges::find(row.prompts(), typing.prompt(), &v1::Prompt::id);
  const v1::Prompt prompt = found != row.prompts().end() ? *found : v1::Prompt();
  const bool is_wanted = typing.prompt() == 0 || (prompt.status() == v1::Prompt::STATUS_QUEUED &&
                                                  to.now() < prompt.deadline_us());
  v1::AgentObserved latest = row.latest();
  if (!is_wanted || (!prompt.forced() && !operations::is_at_rest(latest.seen().state())))
    return fail(errc::failed_precondition, "that is not to be typed now");
  operations::observe(
      latest,
      operations::sighting(sight::STATE_WORKING, sight::SOURCE_PROCESS, "prompted", to.now()),
      true);
  // Keys that answer a dialog go on with whatever it held up, be that the program's start.
  if (prompt.keys() && row.latest().seen().state() == sight::STATE_BLOCKED)
    latest.set_turn(row.latest().turn());
  if (typing.briefs()) latest.clear_needs_briefing();
  if (prompt.has_attempt()) *latest.mutable_attempt() = prompt.attempt();
  v1::PromptMoved moved;
  moved.set_agent(row.name());
  moved.set_id(prompt.id());
  moved.set_status(v1::Prompt::STATUS_TYPING);
  to.record_asked(std::move(latest));
  if (moved.id() != 0) to.record(std::move(moved));
  return {};
}

void end_typing(draft& to, const v1::AgentRow& row, const v1::PromptMoved& told) {
  const bool went_in = told.status() == v1::Prompt::STATUS_SUBMITTED;
  const auto found = std::ranges::find(row.prompts(), told.id(), &v1::Prompt::id);
  const bool is_open = found != row.prompts().end() && operations::is_open(*found);
  const bool began_turn = !is_open || found->status() == v1::Prompt::STATUS_TYPING;
  v1::AgentObserved latest = row.latest();
  v1::PromptMoved moved = told;
  moved.set_agent(row.name());
  moved.set_status(went_in ? v1::Prompt::STATUS_SUBMITTED : v1::Prompt::STATUS_NOT_SUBMITTED);
  moved.set_reason(plain_line(clip(told.reason(), 300)));
  if (!went_in && began_turn && latest.seen().source() == sight::SOURCE_PROCESS)
    *latest.mutable_seen() =
        operations::sighting(sight::STATE_UNKNOWN, sight::SOURCE_PROCESS, moved.reason(), to.now());
  if (is_open) to.record_asked(std::move(moved));
  record_change(to, std::move(latest));
}

}  // namespace

status on(draft& to, const operate<v1::StartAgentRequest>& asked) {
  const v1::StartAgentRequest& request = asked.request;
  STET_TRY(check_may_direct(to, request.agent()));
  STET_TRY(check_terminal(to, request.agent(), request.terminal()));
  const v1::AgentRow& row = to.run().agents[request.agent()];
  // In its own home a file lock has shown that the last incarnation is dead. A role goes wherever
  // its next task does.
  const bool is_elsewhere = row.terminal().host() != request.terminal().host() ||
                            row.terminal().home() != request.terminal().home();
  if (row.alive() && !row.latest().silent() && is_elsewhere && !to.run().is_run())
    return fail(errc::already_exists, "`", request.agent(), "` is running on ",
                row.terminal().host(), "; choose another name, or `stet agent stop ",
                request.agent(), "`");
  const bool was_stopped = row.stopping() || (!row.alive() && row.latest().stale().empty());
  if (request.resumes() && was_stopped && operations::role_in(request.agent()).empty())
    return fail(errc::failed_precondition, "`", request.agent(),
                "` has been stopped; start it anew with `stet agent start`");
  v1::AgentStarted started;
  started.mutable_agent()->set_address(request.agent());
  started.mutable_agent()->set_incarnation(row.incarnation() + 1);
  *started.mutable_terminal() = request.terminal();
  started.set_resumes(request.resumes() && !is_elsewhere);
  if (to.asked().sponsor) *started.mutable_sponsor() = *to.asked().sponsor;
  to.record_asked(std::move(started));
  return {};
}

status on(draft& to, const operate<v1::StopAgentRequest>& asked) {
  const std::string& address = asked.request.agent();
  const v1::AgentRow& row = *STET_TRY(find_terminal(to, address));
  const std::string reason = cat("it was stopped", asked.request.reason().empty() ? "" : ": ",
                                 clip(asked.request.reason(), 250));
  if (row.alive() && !row.latest().silent()) {
    v1::AgentStopRequested stop;
    stop.set_agent(address);
    stop.set_reason(reason);
    to.record_asked(std::move(stop));
  } else if (!row.latest().stale().empty()) {
    end_agent(to, address, reason, false);
  }
  return {};
}

status on(draft& to, const operate<v1::ReportAgentRequest>& asked) {
  const v1::ReportAgentRequest& report = asked.request;
  if (!sight::State_IsValid(report.state())) return invalid("there is no such state");
  const std::string address = STET_TRY(address_of_token(to.run(), asked.by));
  const v1::AgentRow& row = to.run().agents[address];
  v1::AgentObserved latest = row.latest();
  if (asked.by.task && !row.has_terminal() &&
      latest.attempt().SerializeAsString() != asked.by.task->SerializeAsString()) {
    // Of a role's attempts that run side by side, one that is blocked is the one to show.
    if (is_running(to.run(), latest.attempt()) && latest.seen().state() == sight::STATE_BLOCKED)
      return {};
    latest.Clear();
    *latest.mutable_attempt() = *asked.by.task;
  }
  latest.set_agent(address);
  if (report.state() != sight::STATE_UNSPECIFIED) {
    const sight::Source source = report.from_hook() ? sight::SOURCE_HOOK : sight::SOURCE_REPORT;
    operations::observe(latest,
                        operations::sighting(report.state(), source, report.detail(), to.now()),
                        report.begins_turn());
  }
  if (report.has_conversation())
    latest.set_conversation(plain_line(clip(report.conversation(), 500)));
  if (report.compacted() || report.briefed()) latest.set_needs_briefing(!report.briefed());
  record_change(to, std::move(latest));
  return {};
}

status on(draft& to, const operate<v1::WitnessRequest>& asked) {
  const v1::WitnessRequest& told = asked.request;
  const v1::AgentRow& row = to.run().agents[STET_TRY(address_of_token(to.run(), asked.by))];
  v1::AgentObserved latest = row.latest();
  switch (told.what_case()) {
    case v1::WitnessRequest::kTyping: return begin_typing(to, row, told.typing());
    case v1::WitnessRequest::kTyped: end_typing(to, row, told.typed()); return {};
    case v1::WitnessRequest::kEnded:
      end_agent(to, row.name(), row.stopping() ? row.stop_reason() : told.ended().reason(),
                told.ended().lost() && !row.stopping());
      return {};
    case v1::WitnessRequest::kScreen:
      if (!sight::State_IsValid(told.screen().state())) break;
      operations::observe(latest,
                          operations::sighting(told.screen().state(), sight::SOURCE_SCREEN,
                                               told.screen().detail(), to.now()),
                          told.outlasts_hook() && latest.seen().source() == sight::SOURCE_HOOK &&
                              operations::is_busy(latest.seen().state()));
      record_change(to, std::move(latest));
      return {};
    case v1::WitnessRequest::kStale:
      latest.set_stale(plain_line(clip(told.stale(), 300)));
      latest.clear_silent();
      record_change(to, std::move(latest));
      return {};
    case v1::WitnessRequest::WHAT_NOT_SET: break;
  }
  return invalid("say what was seen");
}

status on(draft& to, const operate<v1::PromptAgentRequest>& asked) {
  using request = v1::PromptAgentRequest;
  const request& given = asked.request;
  const limits& bounds = to.with().bounds;
  STET_TRY(check_may_direct(to, given.agent()));
  const v1::AgentRow& row = *STET_TRY(find_alive(to, given.agent()));
  if (trim(given.text()).empty() && !given.has_attempt())
    return invalid("the prompt is empty; give its text, or send Enter with --keys");
  if (given.text().size() > bounds.mail) return over_limit("the prompt", "mail", bounds.mail);
  const auto queued = std::ranges::count_if(row.prompts(), operations::is_open);
  const bool forced = given.keys() || given.if_busy() == request::IF_BUSY_TYPE;
  const sight& seen = row.latest().seen();
  if (!forced && given.if_busy() != request::IF_BUSY_QUEUE &&
      (operations::is_busy(seen.state()) || queued > 0))
    return fail(
        errc::failed_precondition, "`", given.agent(), "` ",
        operations::is_busy(seen.state()) ? "is " + word(seen.state()) : "has a prompt to come",
        ", and refuses this one; queue it with --when-idle, or type it now with --force");
  if (queued >= most_prompts + (forced ? 1 : 0))
    return fail(errc::failed_precondition, "`", given.agent(), "` has ", most_prompts,
                " prompts queued; wait for those, or send it mail");
  const duration patience = std::chrono::milliseconds(
      given.timeout_ms() == 0 ? 3'600'000
                              : std::min<std::uint64_t>(given.timeout_ms(), UINT32_MAX));
  v1::PromptQueued event;
  event.set_agent(given.agent());
  v1::Prompt& prompt = *event.mutable_prompt();
  prompt.set_id(to.run().head->sequence() + 1);
  *prompt.mutable_text() = to.packing().pack(given.text());
  prompt.set_incarnation(row.incarnation());
  prompt.set_keys(given.keys());
  prompt.set_forced(forced);
  prompt.set_deadline_us(later(to.now(), patience));
  if (given.has_attempt()) *prompt.mutable_attempt() = given.attempt();
  prompt.set_status(v1::Prompt::STATUS_QUEUED);
  to.record_asked(std::move(event));
  return {};
}

status on(draft& to, const operate<v1::ScreenRequest>& asked) {
  v1::AgentObserved latest = STET_TRY(find_alive(to, asked.request.agent()))->latest();
  if (!asked.request.marks_seen() || latest.seen().state() != sight::STATE_DONE) return {};
  latest.mutable_seen()->set_state(sight::STATE_IDLE);
  record_change(to, std::move(latest));
  return {};
}

// It ends at once, and its token with it, whatever its minder says.
status on(draft& to, const disown_agent& asked) {
  const v1::AgentRow& row = to.run().agents[asked.agent.address()];
  if (row.alive() && row.incarnation() == asked.agent.incarnation())
    end_agent(to, row.name(), "whoever started it has lost the token or the right to", false);
  return {};
}

status on(draft& to, const miss_agent& asked) {
  const v1::AgentRow& row = to.run().agents[asked.agent.address()];
  if (!row.alive() || row.incarnation() != asked.agent.incarnation()) return {};
  if (row.stopping()) {
    end_agent(to, row.name(), "it was stopped, and its host has not confirmed that", false);
    return {};
  }
  v1::AgentObserved latest = row.latest();
  latest.set_silent(true);
  latest.set_stale(cat("its minder on ", row.terminal().host(), " has fallen silent"));
  record_change(to, std::move(latest));
  return {};
}

}  // namespace stet::run
