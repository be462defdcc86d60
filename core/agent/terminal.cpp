#include "core/agent/terminal.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/agent/roster.hpp"
#include "core/agent/sightings.hpp"
#include "core/agent/upkeep.hpp"
#include "core/mail/sending.hpp"
#include "core/stream/cause.hpp"
#include "core/team/rights.hpp"

namespace stet::agent {
namespace {

constexpr int most_prompts = 20;
constexpr std::size_t longest_launch = 64 * kib;

result<const v1::AgentRow*> find_terminal(const mail::transaction& txn,
                                          const std::string& address) {
  const v1::AgentRow& row = txn.rows().agents[address];
  if (row.has_terminal()) return &row;
  if (!txn.host().has_mailbox(address)) return txn.host().no_such_agent(address);
  return fail(errc::failed_precondition, "`", address,
              "` has no terminal; only a standing agent has one, and a role with `use: terminal` "
              "once its first task has begun");
}

result<const v1::AgentRow*> find_alive(const mail::transaction& txn, const std::string& address) {
  const v1::AgentRow* row = STET_TRY(find_terminal(txn, address));
  if (row->alive() && !row->latest().silent()) return row;
  const std::string mend =
      !row->latest().stale().empty()
          ? cat("bring it back with `stet agent resume ", address, "` on ", row->terminal().host())
      : txn.host().is_run() ? "its role's next task starts it again"
                            : "start it anew with `stet agent start`";
  return fail(errc::failed_precondition, "`", address,
              "` is not running: ", describe_agent(txn.host(), address).seen().detail(), "; ",
              mend);
}

/// Hooks and screens say the same over and over, and only a change is an event.
void record_change(mail::transaction& txn, v1::AgentObserved latest) {
  if (txn.as_recorded(latest).SerializeAsString() ==
      txn.rows().agents[latest.agent()].latest().SerializeAsString())
    return;
  const std::string role = mail::role_in(latest.agent());
  txn.record_as_sender(std::move(latest), role);
}

void end_agent(mail::transaction& txn, const std::string& address, const std::string& reason,
               bool lost) {
  v1::AgentEnded ended;
  ended.set_agent(address);
  ended.set_reason(plain_line(clip(reason, 300)));
  ended.set_lost(lost);
  txn.record_as_sender(std::move(ended));
}

/// A worker has a say only over the roles of its own queues.
status check_may_direct(const mail::transaction& txn, const std::string& address) {
  const v1::Rights& rights = team::rights_of(txn.sender());
  const workflow::role* role = txn.host().find_role(mail::role_in(address));
  if (rights.operates() || (role != nullptr && team::serves(rights, role->queue))) return {};
  return fail(errc::permission_denied, "`", txn.sender().name(), "` may not direct `", address,
              "`, which needs the permission `operate`, or its role's queue");
}

status check_terminal(const mail::transaction& txn, const std::string& address,
                      const v1::Terminal& terminal) {
  if (terminal.ByteSizeLong() > longest_launch)
    return invalid("an agent's command, contacts and instructions may take ",
                   format_size(longest_launch), " together; put the rest in a file");
  for (const std::string& contact : terminal.talk()) {
    STET_TRY(mail::check_address(contact));
    if (mail::is_for_the_policy(txn, address, contact) && !mail::has_edge(txn, address, contact))
      return fail(errc::permission_denied, "the team's policy has no edge between `", address,
                  "` and `", contact, "`; an administrator adds one under `talk`");
  }
  if (mail::role_in(address).empty()) return mail::check_agent_name(address);
  const workflow::role* role = txn.host().find_role(mail::role_in(address));
  if (role == nullptr || !role->is_terminal())
    return invalid("`", address, "` is no role with `use: terminal`");
  return is_done_with_agents(txn.host()) ? stream::refusal_of_ended(txn.key().id, *txn.host().place)
                                         : status();
}

status begin_typing(mail::transaction& txn, const v1::AgentRow& row,
                    const v1::WitnessRequest::Typing& typing) {
  const auto found = std::ranges::find(row.prompts(), typing.prompt(), &v1::Prompt::id);
  const v1::Prompt prompt = found != row.prompts().end() ? *found : v1::Prompt();
  const bool is_wanted = typing.prompt() == 0 || (prompt.status() == v1::Prompt::STATUS_QUEUED &&
                                                  txn.now() < prompt.deadline_us());
  v1::AgentObserved latest = row.latest();
  if (!is_wanted || (!prompt.forced() && !is_at_rest(latest.seen().state())))
    return fail(errc::failed_precondition, "that is not to be typed now");
  observe(
      latest,
      sighting(v1::Sighting::STATE_WORKING, v1::Sighting::SOURCE_PROCESS, "prompted", txn.now()),
      true);
  // Keys that answer a dialog go on with whatever it held up, be that the program's start.
  if (prompt.keys() && row.latest().seen().state() == v1::Sighting::STATE_BLOCKED)
    latest.set_turn(row.latest().turn());
  if (typing.briefs()) latest.clear_needs_briefing();
  if (prompt.has_attempt()) *latest.mutable_attempt() = prompt.attempt();
  v1::PromptMoved moved;
  moved.set_agent(row.name());
  moved.set_id(prompt.id());
  moved.set_status(v1::Prompt::STATUS_TYPING);
  txn.record_as_sender(std::move(latest));
  if (moved.id() != 0) txn.record(std::move(moved));
  return {};
}

void end_typing(mail::transaction& txn, const v1::AgentRow& row, const v1::PromptMoved& told) {
  const bool went_in = told.status() == v1::Prompt::STATUS_SUBMITTED;
  const auto found = std::ranges::find(row.prompts(), told.id(), &v1::Prompt::id);
  const bool is_open = found != row.prompts().end() && agent::is_open(*found);
  const bool began_turn = !is_open || found->status() == v1::Prompt::STATUS_TYPING;
  v1::AgentObserved latest = row.latest();
  v1::PromptMoved moved = told;
  moved.set_agent(row.name());
  moved.set_status(went_in ? v1::Prompt::STATUS_SUBMITTED : v1::Prompt::STATUS_NOT_SUBMITTED);
  moved.set_reason(plain_line(clip(told.reason(), 300)));
  if (!went_in && began_turn && latest.seen().source() == v1::Sighting::SOURCE_PROCESS)
    *latest.mutable_seen() = sighting(v1::Sighting::STATE_UNKNOWN, v1::Sighting::SOURCE_PROCESS,
                                      moved.reason(), txn.now());
  if (is_open) txn.record_as_sender(std::move(moved));
  record_change(txn, std::move(latest));
}

/// The rules keep less than this of any text, so the rest need not be in the log.
void clip_texts(google::protobuf::Message& message) {
  constexpr std::size_t longest_text = 600;
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->is_repeated()) continue;
    if (field->message_type() != nullptr) clip_texts(*access.MutableMessage(&message, field));
    if (field->type() == google::protobuf::FieldDescriptor::TYPE_STRING)
      access.SetString(&message, field, clip(access.GetString(message, field), longest_text));
  }
}

}  // namespace

status start_agent(mail::transaction& txn, const v1::StartAgentRequest& request) {
  STET_TRY(check_may_direct(txn, request.agent()));
  STET_TRY(check_terminal(txn, request.agent(), request.terminal()));
  const v1::AgentRow& row = txn.rows().agents[request.agent()];
  // In its own home a file lock has shown that the last incarnation is dead. A role goes wherever
  // its next task does.
  const bool is_elsewhere = row.terminal().host() != request.terminal().host() ||
                            row.terminal().home() != request.terminal().home();
  if (row.alive() && !row.latest().silent() && is_elsewhere && !txn.host().is_run())
    return fail(errc::already_exists, "`", request.agent(), "` is running on ",
                row.terminal().host(), "; choose another name, or `stet agent stop ",
                request.agent(), "`");
  const bool was_stopped = row.stopping() || (!row.alive() && row.latest().stale().empty());
  if (request.resumes() && was_stopped && mail::role_in(request.agent()).empty())
    return fail(errc::failed_precondition, "`", request.agent(),
                "` has been stopped; start it anew with `stet agent start`");
  v1::AgentStarted started;
  started.mutable_agent()->set_address(request.agent());
  started.mutable_agent()->set_incarnation(row.incarnation() + 1);
  *started.mutable_terminal() = request.terminal();
  started.set_resumes(request.resumes() && !is_elsewhere);
  if (txn.envelope().sponsor) *started.mutable_sponsor() = *txn.envelope().sponsor;
  txn.record_as_sender(std::move(started));
  return {};
}

status stop_agent(mail::transaction& txn, const v1::StopAgentRequest& request) {
  clip_texts(*txn.logged_command().mutable_stop_agent() = stream::as_logged(request));
  const std::string& address = request.agent();
  const v1::AgentRow& row = *STET_TRY(find_terminal(txn, address));
  const std::string reason =
      cat("it was stopped", request.reason().empty() ? "" : ": ", clip(request.reason(), 250));
  if (row.alive() && !row.latest().silent()) {
    v1::AgentStopRequested stop;
    stop.set_agent(address);
    stop.set_reason(reason);
    txn.record_as_sender(std::move(stop));
  } else if (!row.latest().stale().empty()) {
    end_agent(txn, address, reason, false);
  }
  return {};
}

status report_agent(mail::transaction& txn, const v1::ReportAgentRequest& request) {
  clip_texts(*txn.logged_command().mutable_report_agent() = stream::as_logged(request));
  if (!v1::Sighting::State_IsValid(request.state())) return invalid("there is no such state");
  const std::string address = STET_TRY(txn.host().address_of_token(txn.envelope().caller));
  const v1::AgentRow& row = txn.rows().agents[address];
  v1::AgentObserved latest = row.latest();
  if (txn.envelope().caller.task && !row.has_terminal() &&
      latest.attempt().SerializeAsString() != txn.envelope().caller.task->SerializeAsString()) {
    // Of a role's attempts that run side by side, one that is blocked is the one to show.
    if (txn.host().is_running(latest.attempt()) &&
        latest.seen().state() == v1::Sighting::STATE_BLOCKED)
      return {};
    latest.Clear();
    *latest.mutable_attempt() = *txn.envelope().caller.task;
  }
  latest.set_agent(address);
  if (request.state() != v1::Sighting::STATE_UNSPECIFIED) {
    const v1::Sighting::Source source =
        request.from_hook() ? v1::Sighting::SOURCE_HOOK : v1::Sighting::SOURCE_REPORT;
    observe(latest, sighting(request.state(), source, request.detail(), txn.now()),
            request.begins_turn());
  }
  if (request.has_conversation())
    latest.set_conversation(plain_line(clip(request.conversation(), 500)));
  if (request.compacted() || request.briefed()) latest.set_needs_briefing(!request.briefed());
  record_change(txn, std::move(latest));
  return {};
}

status witness_agent(mail::transaction& txn, const v1::WitnessRequest& request) {
  clip_texts(*txn.logged_command().mutable_witness() = stream::as_logged(request));
  const v1::AgentRow& row =
      txn.rows().agents[STET_TRY(txn.host().address_of_token(txn.envelope().caller))];
  v1::AgentObserved latest = row.latest();
  switch (request.what_case()) {
    case v1::WitnessRequest::kTyping: return begin_typing(txn, row, request.typing());
    case v1::WitnessRequest::kTyped: end_typing(txn, row, request.typed()); return {};
    case v1::WitnessRequest::kEnded:
      end_agent(txn, row.name(), row.stopping() ? row.stop_reason() : request.ended().reason(),
                request.ended().lost() && !row.stopping());
      return {};
    case v1::WitnessRequest::kScreen:
      if (!v1::Sighting::State_IsValid(request.screen().state())) break;
      observe(latest,
              sighting(request.screen().state(), v1::Sighting::SOURCE_SCREEN,
                       request.screen().detail(), txn.now()),
              request.outlasts_hook() && latest.seen().source() == v1::Sighting::SOURCE_HOOK &&
                  is_busy(latest.seen().state()));
      record_change(txn, std::move(latest));
      return {};
    case v1::WitnessRequest::kStale:
      latest.set_stale(plain_line(clip(request.stale(), 300)));
      latest.clear_silent();
      record_change(txn, std::move(latest));
      return {};
    case v1::WitnessRequest::WHAT_NOT_SET: break;
  }
  return invalid("say what was seen");
}

status prompt_agent(mail::transaction& txn, const v1::PromptAgentRequest& request) {
  *txn.logged_command().mutable_prompt_agent() = stream::as_logged(request);

  const limits& bounds = txn.bounds();
  STET_TRY(check_may_direct(txn, request.agent()));
  const v1::AgentRow& row = *STET_TRY(find_alive(txn, request.agent()));
  if (trim(request.text()).empty() && !request.has_attempt())
    return invalid("the prompt is empty; give its text, or send Enter with --keys");
  if (request.text().size() > bounds.mail) return over_limit("the prompt", "mail", bounds.mail);
  const auto queued = std::ranges::count_if(row.prompts(), is_open);
  const bool forced = request.keys() || request.if_busy() == v1::PromptAgentRequest::IF_BUSY_TYPE;
  const v1::Sighting& seen = row.latest().seen();
  if (!forced && request.if_busy() != v1::PromptAgentRequest::IF_BUSY_QUEUE &&
      (is_busy(seen.state()) || queued > 0))
    return fail(errc::failed_precondition, "`", request.agent(), "` ",
                is_busy(seen.state()) ? "is " + word(seen.state()) : "has a prompt to come",
                ", and refuses this one; queue it with --when-idle, or type it now with --force");
  if (queued >= most_prompts + (forced ? 1 : 0))
    return fail(errc::failed_precondition, "`", request.agent(), "` has ", most_prompts,
                " prompts queued; wait for those, or send it mail");
  const duration patience = std::chrono::milliseconds(
      request.timeout_ms() == 0 ? 3'600'000
                                : std::min<std::uint64_t>(request.timeout_ms(), UINT32_MAX));
  v1::PromptQueued event;
  event.set_agent(request.agent());
  v1::Prompt& prompt = *event.mutable_prompt();
  prompt.set_id(txn.next_sequence());
  *prompt.mutable_text() = txn.packing().pack(request.text());
  prompt.set_incarnation(row.incarnation());
  prompt.set_keys(request.keys());
  prompt.set_forced(forced);
  prompt.set_deadline_us(later(txn.now(), patience));
  if (request.has_attempt()) *prompt.mutable_attempt() = request.attempt();
  prompt.set_status(v1::Prompt::STATUS_QUEUED);
  txn.record_as_sender(std::move(event));
  return {};
}

status view_screen(mail::transaction& txn, const v1::ScreenRequest& request) {
  *txn.logged_command().mutable_screen() = stream::as_logged(request);
  v1::AgentObserved latest = STET_TRY(find_alive(txn, request.agent()))->latest();
  if (!request.marks_seen() || latest.seen().state() != v1::Sighting::STATE_DONE) return {};
  latest.mutable_seen()->set_state(v1::Sighting::STATE_IDLE);
  record_change(txn, std::move(latest));
  return {};
}

// It ends at once, and its token with it, whatever its supervisor says.
status end_disowned(mail::transaction& txn, const disown_agent& command) {
  *txn.logged_command().mutable_disown_agent() = command.agent;
  const v1::AgentRow& row = txn.rows().agents[command.agent.address()];
  if (row.alive() && row.incarnation() == command.agent.incarnation())
    end_agent(txn, row.name(), "whoever started it has lost the token or the right to", false);
  return {};
}

status mark_silent(mail::transaction& txn, const miss_agent& command) {
  *txn.logged_command().mutable_miss_agent() = command.agent;
  const v1::AgentRow& row = txn.rows().agents[command.agent.address()];
  if (!row.alive() || row.incarnation() != command.agent.incarnation()) return {};
  if (row.stopping()) {
    end_agent(txn, row.name(), "it was stopped, and its host has not confirmed that", false);
    return {};
  }
  v1::AgentObserved latest = row.latest();
  latest.set_silent(true);
  latest.set_stale(cat("its minder on ", row.terminal().host(), " has fallen silent"));
  record_change(txn, std::move(latest));
  return {};
}

}  // namespace stet::agent
