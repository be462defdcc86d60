#include "services/terminal/program_monitor.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/operations/agent_state.hpp"
#include "os/system.hpp"
#include "services/terminal/input_injector.hpp"

namespace stet::terminal {
namespace {

using namespace std::chrono_literals;
using sight = v1::Sighting;

constexpr duration tick = 50ms;
constexpr duration steady = 200ms;
/// How long a screen must contradict a hook, for a program that is known to skip some.
constexpr duration hook_is_late = 3s;

v1::Prompt own_line(std::string text) {
  v1::Prompt made;
  made.mutable_text()->set_text(std::move(text));
  return made;
}

}  // namespace

incarnation::incarnation(const berth& place, const program& known, pane& at,
                         const client::endpoint& server, masker hide)
    : place_(place),
      known_(known),
      pane_(at),
      stale_after_(server.bounds().stale),
      hide_(std::move(hide)),
      line_(server),
      lookout_(known, os::uptime()) {}

incarnation::end incarnation::mind() {
  line_.show("");
  while (true) {
    if (std::optional<end> found = find_end()) return *std::move(found);
    const sight seen = line_.latest().agent().seen();
    if (seen_ != seen.SerializeAsString()) {
      seen_ = seen.SerializeAsString();
      seen_at_ = os::uptime();
      looked_ = 0;
    }
    const bool is_lively = lookout_.still_for(os::uptime()) < 3s;
    if (os::uptime() >= later(looked_, is_lively ? 3 * tick : 1s)) look();
    if (line_.latest().has_agent()) {
      tell_staleness(line_.latest().agent());
      tell_state(line_.latest().agent());
      type_next(line_.latest());
    }
    os::interruption().wait(tick);
  }
}

std::optional<incarnation::end> incarnation::find_end() {
  const v1::Agent agent = line_.latest().agent();
  if (agent.stopping()) return end{cause::stopped, "it was stopped"};
  if (const std::optional<pane::exit> exit = pane_.poll()) {
    // A shell takes that for the end of its input, and exits cleanly.
    if (!pane_.session().is_open()) return end{cause::interrupted, "its terminal was closed"};
    const bool owes = !operations::debts(agent, operations::debt::reply_owed).empty();
    return end{exit->is_clean && !owes ? cause::exited : cause::crashed,
               cat(exit->how, owes ? ", and it owes a reply" : "")};
  }
  if (os::interruption().tripped()) return end{cause::interrupted, "its minder was told to end"};
  if (os::exists(place_.cut_off())) return end{cause::cut_off, "its task was cut off"};
  if (!place_.has_launch()) return end{cause::disowned, "its folder was removed"};
  if (const status wanted = line_.health(); !wanted)
    return end{cause::disowned, wanted.failure().message};
  return std::nullopt;
}

void incarnation::look() {
  looked_ = os::uptime();
  result<std::string> screen = pane_.session().screen();
  if (screen && lookout_.look(*std::move(screen), os::uptime()))
    line_.show(valid_utf8(hide_(lookout_.screen())));
}

void incarnation::tell_state(const v1::Agent& agent) {
  const sight& seen = agent.seen();
  const bool doubts_hook = known_.hooks && seen.source() == sight::SOURCE_HOOK &&
                           operations::is_busy(seen.state()) &&
                           os::uptime() >= later(seen_at_, hook_is_late);
  const lookout::guess made = lookout_.conclusion(looked_, doubts_hook ? hook_is_late : steady);
  const bool agrees = made.state == seen.state() ||
                      (made.state == sight::STATE_IDLE && seen.state() == sight::STATE_DONE);
  const bool is_news = doubts_hook ? made.by_rule && !agrees
                       : seen.source() == sight::SOURCE_SCREEN
                           ? !agrees || made.why != seen.detail()
                           : seen.source() == sight::SOURCE_PROCESS;
  if (made.state == sight::STATE_UNSPECIFIED || !is_news) return;
  v1::WitnessRequest told;
  told.mutable_screen()->set_state(made.state);
  told.mutable_screen()->set_detail(made.why);
  told.set_outlasts_hook(doubts_hook);
  best_effort(line_.witness(std::move(told)));
}

void incarnation::tell_staleness(const v1::Agent& agent) {
  const bool is_busy = operations::is_busy(agent.seen().state());
  const bool is_stuck = (is_busy || is_in_hand(place_.task())) &&
                        lookout_.still_for(os::uptime()) >= stale_after_ &&
                        os::uptime() >= later(seen_at_, stale_after_);
  v1::WitnessRequest told;
  told.set_stale(!is_stuck
                     ? ""
                     : cat(is_busy ? "it is " + word(agent.seen().state())
                                   : "it has a task and has not reported it done",
                           ", and its screen has not changed for ", format_duration(stale_after_)));
  if (told.stale() != agent.stale()) best_effort(line_.witness(std::move(told)));
}

/// Whatever it has said of itself, Enter must not land in a dialog.
bool incarnation::may_type(const v1::Agent& agent) const {
  const sight::State shown = lookout_.conclusion(looked_, {}).state;
  return operations::is_at_rest(agent.seen().state()) &&
         (known_.hooks ? shown == sight::STATE_IDLE : shown != sight::STATE_BLOCKED);
}

void incarnation::type_next(const v1::AttendResponse& news) {
  const v1::Agent& agent = news.agent();
  const bool has_mail = agent.unread() > 0 && agent.mailbox_mark() != woken_for_;
  if (news.prompt().forced()) {
    type(news.prompt());
    return;
  }
  if (!(agent.needs_briefing() || news.has_prompt() || has_mail) || !may_type(agent)) return;
  look();
  if (!may_type(agent)) return;
  // Whoever has attached may be in the middle of a line, which only a person's own prompt may wipe.
  if ((!news.has_prompt() || news.prompt().has_attempt()) && pane_.session().is_in_use()) return;
  if (agent.needs_briefing()) {
    brief();
  } else if (news.has_prompt()) {
    type(news.prompt());
  } else {
    wake(agent);
  }
}

// These lines suit a shell as well as a model.
void incarnation::brief() {
  const result<v1::BriefAgentResponse> told = line_.briefing();
  if (!told) return;
  if (told->bare() || known_.hooks) {
    line_.note_briefed();
  } else {
    type(own_line("stet agent brief  # run this for your role, your contacts and what you owe"),
         true);
  }
}

void incarnation::wake(const v1::Agent& agent) {
  const std::string news = cat("you have ", counted(agent.unread(), "unread message"));
  if (type(own_line(known_.hooks
                        ? cat("Stet: ", news, ". Read one with the tool mail_pop, and act on it.")
                        : cat("stet mail pop  # ", news, ": run this to read one"))))
    woken_for_ = agent.mailbox_mark();
}

status incarnation::hand_over(const v1::AttemptId& attempt) const {
  const auto holds = [&](const fs::path& task) {
    const result<std::string> named = os::read_file(task / task_file::attempt);
    return named && *named == attempt.SerializeAsString() && is_in_hand(task);
  };
  if (holds(place_.next_task())) {
    STET_TRY(os::write_file(place_.next_task() / task_file::earlier,
                            STET_TRY(pane_.session().history())));
    return os::rename(place_.next_task(), place_.task());
  }
  return holds(place_.task()) ? status() : fail(errc::failed_precondition, "its task had ended");
}

bool incarnation::type(const v1::Prompt& prompt, bool briefs) {
  v1::WitnessRequest told;
  status outcome = prompt.has_attempt() ? hand_over(prompt.attempt()) : status();
  if (outcome) {
    told.mutable_typing()->set_prompt(prompt.id());
    told.mutable_typing()->set_briefs(briefs);
    if (!line_.witness(told, true)) return false;
    // A program may take long to start, and its task would only be tried again.
    typist::terms terms{.patience = prompt.has_attempt() ? 60s : 5s, .pause = [this] {
                          os::interruption().wait(tick / 2);
                          return !find_end();
                        }};
    if (known_.hooks)
      terms.is_confirmed = [this] {
        return line_.latest().agent().seen().source() != sight::SOURCE_PROCESS;
      };
    const typist hands(pane_, std::move(terms));
    const std::string& text = prompt.text().text();
    outcome = prompt.keys()        ? hands.press(text)
              : trim(text).empty() ? status()
                                   : hands.submit(text);
    lookout_.start_over(os::uptime());
    look();
  }
  if (outcome && prompt.id() == 0) return true;
  told.mutable_typed()->set_id(prompt.id());
  told.mutable_typed()->set_status(outcome ? v1::Prompt::STATUS_SUBMITTED
                                           : v1::Prompt::STATUS_NOT_SUBMITTED);
  if (!outcome) told.mutable_typed()->set_reason(valid_utf8(outcome.failure().message));
  best_effort(line_.witness(told, true));
  return true;
}

}  // namespace stet::terminal
