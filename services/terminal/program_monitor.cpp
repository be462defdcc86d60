#include "services/terminal/program_monitor.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/agent/sightings.hpp"
#include "os/system.hpp"
#include "services/terminal/input_injector.hpp"

namespace stet::terminal {
namespace {

using sighting = v1::Sighting;

constexpr duration tick = 50ms;
constexpr duration steady = 200ms;
/// How long a screen must contradict a hook, for a program that is known to skip some.
constexpr duration hook_is_late = 3s;

v1::Prompt prompt_with(std::string text) {
  v1::Prompt made;
  made.mutable_text()->set_text(std::move(text));
  return made;
}

}  // namespace

program_monitor::program_monitor(const state_folder& state_dir, const program_profile& profile,
                                 pane& program_pane, const client::endpoint& server, masker hide)
    : state_dir_(state_dir),
      profile_(profile),
      pane_(program_pane),
      stale_after_(server.bounds().stale),
      hide_(std::move(hide)),
      link_(server),
      classifier_(profile, os::uptime()) {}

program_monitor::end program_monitor::run() {
  link_.send_screen("");
  while (true) {
    if (std::optional<end> found = find_end()) return *std::move(found);
    const sighting seen = link_.latest().agent().seen();
    if (seen_ != seen.SerializeAsString()) {
      seen_ = seen.SerializeAsString();
      seen_at_ = os::uptime();
      screen_read_at_ = 0;
    }
    const bool is_lively = classifier_.still_for(os::uptime()) < 3s;
    if (os::uptime() >= later(screen_read_at_, is_lively ? 3 * tick : 1s)) read_screen();
    if (link_.latest().has_agent()) {
      report_staleness(link_.latest().agent());
      report_state(link_.latest().agent());
      type_next(link_.latest());
    }
    os::interruption().wait(tick);
  }
}

std::optional<program_monitor::end> program_monitor::find_end() {
  const v1::Agent agent = link_.latest().agent();
  if (agent.stopping()) return end{cause::stopped, "it was stopped"};
  if (const std::optional<pane::exit> exit = pane_.poll()) {
    // A shell takes that for the end of its input, and exits cleanly.
    if (!pane_.session().is_open()) return end{cause::interrupted, "its terminal was closed"};
    const bool owes = !agent::debts(agent, agent::debt::reply_owed).empty();
    return end{exit->is_clean && !owes ? cause::exited : cause::crashed,
               cat(exit->description, owes ? ", and it owes a reply" : "")};
  }
  if (os::interruption().tripped()) return end{cause::interrupted, "its minder was told to end"};
  if (os::exists(state_dir_.abort_request())) return end{cause::aborted, "its task was cut off"};
  if (!state_dir_.has_launch()) return end{cause::disowned, "its folder was removed"};
  if (const status wanted = link_.health(); !wanted)
    return end{cause::disowned, wanted.failure().message};
  return std::nullopt;
}

void program_monitor::read_screen() {
  screen_read_at_ = os::uptime();
  result<std::string> screen = pane_.session().screen();
  if (screen && classifier_.observe(*std::move(screen), os::uptime()))
    link_.send_screen(valid_utf8(hide_(classifier_.screen())));
}

void program_monitor::report_state(const v1::Agent& agent) {
  const sighting& seen = agent.seen();
  const bool doubts_hook = profile_.hooks && seen.source() == sighting::SOURCE_HOOK &&
                           agent::is_busy(seen.state()) &&
                           os::uptime() >= later(seen_at_, hook_is_late);
  const screen_classifier::guess made =
      classifier_.stable_guess(screen_read_at_, doubts_hook ? hook_is_late : steady);
  const bool agrees = made.state == seen.state() ||
                      (made.state == sighting::STATE_IDLE && seen.state() == sighting::STATE_DONE);
  const bool has_changed = doubts_hook ? made.by_rule && !agrees
                           : seen.source() == sighting::SOURCE_SCREEN
                               ? !agrees || made.detail != seen.detail()
                               : seen.source() == sighting::SOURCE_PROCESS;
  if (made.state == sighting::STATE_UNSPECIFIED || !has_changed) return;
  v1::WitnessRequest report;
  report.mutable_screen()->set_state(made.state);
  report.mutable_screen()->set_detail(made.detail);
  report.set_outlasts_hook(doubts_hook);
  best_effort(link_.witness(std::move(report)));
}

void program_monitor::report_staleness(const v1::Agent& agent) {
  const bool is_busy = agent::is_busy(agent.seen().state());
  const bool is_stuck = (is_busy || is_task_open(state_dir_.task())) &&
                        classifier_.still_for(os::uptime()) >= stale_after_ &&
                        os::uptime() >= later(seen_at_, stale_after_);
  v1::WitnessRequest report;
  report.set_stale(!is_stuck ? ""
                             : cat(is_busy ? "it is " + word(agent.seen().state())
                                           : "it has a task and has not reported it done",
                                   ", and its screen has not changed for ",
                                   format_duration(stale_after_)));
  if (report.stale() != agent.stale()) best_effort(link_.witness(std::move(report)));
}

/// Whatever the program has reported of itself, Enter must not land in a dialog.
bool program_monitor::may_type(const v1::Agent& agent) const {
  const sighting::State shown = classifier_.stable_guess(screen_read_at_, {}).state;
  return agent::is_at_rest(agent.seen().state()) &&
         (profile_.hooks ? shown == sighting::STATE_IDLE : shown != sighting::STATE_BLOCKED);
}

void program_monitor::type_next(const v1::AttendResponse& update) {
  const v1::Agent& agent = update.agent();
  const bool has_mail = agent.unread() > 0 && agent.mailbox_mark() != woken_for_;
  if (update.prompt().forced()) {
    type(update.prompt());
    return;
  }
  if (!(agent.needs_briefing() || update.has_prompt() || has_mail) || !may_type(agent)) return;
  read_screen();
  if (!may_type(agent)) return;
  // Whoever has attached may be in the middle of a line, which only a person's own prompt may wipe.
  if ((!update.has_prompt() || update.prompt().has_attempt()) && pane_.session().is_in_use())
    return;
  if (agent.needs_briefing()) {
    brief();
  } else if (update.has_prompt()) {
    type(update.prompt());
  } else {
    wake(agent);
  }
}

// These lines suit a shell as well as a model.
void program_monitor::brief() {
  const result<v1::BriefAgentResponse> briefing = link_.briefing();
  if (!briefing) return;
  if (briefing->bare() || profile_.hooks) {
    link_.note_briefed();
  } else {
    type(prompt_with("stet agent brief  # run this for your role, your contacts and what you owe"),
         true);
  }
}

void program_monitor::wake(const v1::Agent& agent) {
  const std::string summary = cat("you have ", counted(agent.unread(), "unread message"));
  if (type(prompt_with(
          profile_.hooks
              ? cat("Stet: ", summary, ". Read one with the tool mail_pop, and act on it.")
              : cat("stet mail pop  # ", summary, ": run this to read one"))))
    woken_for_ = agent.mailbox_mark();
}

status program_monitor::hand_over(const v1::AttemptId& attempt) const {
  const auto holds = [&](const fs::path& task) {
    const result<std::string> named = os::read_file(task / task_file::attempt);
    return named && *named == attempt.SerializeAsString() && is_task_open(task);
  };
  if (holds(state_dir_.next_task())) {
    STET_TRY(os::write_file(state_dir_.next_task() / task_file::earlier,
                            STET_TRY(pane_.session().history())));
    return os::rename(state_dir_.next_task(), state_dir_.task());
  }
  return holds(state_dir_.task()) ? status()
                                  : fail(errc::failed_precondition, "its task had ended");
}

bool program_monitor::type(const v1::Prompt& prompt, bool briefs) {
  v1::WitnessRequest report;
  status outcome = prompt.has_attempt() ? hand_over(prompt.attempt()) : status();
  if (outcome) {
    report.mutable_typing()->set_prompt(prompt.id());
    report.mutable_typing()->set_briefs(briefs);
    if (!link_.witness(report, true)) return false;
    // A program may take long to start, and its task would only be tried again.
    input_injector::options options{.timeout = prompt.has_attempt() ? 60s : 5s, .pause = [this] {
                                      os::interruption().wait(tick / 2);
                                      return !find_end();
                                    }};
    if (profile_.hooks)
      options.is_confirmed = [this] {
        return link_.latest().agent().seen().source() != sighting::SOURCE_PROCESS;
      };
    const input_injector injector(pane_, std::move(options));
    const std::string& text = prompt.text().text();
    outcome = prompt.keys()        ? injector.press(text)
              : trim(text).empty() ? status()
                                   : injector.submit(text);
    classifier_.start_over(os::uptime());
    read_screen();
  }
  if (outcome && prompt.id() == 0) return true;
  report.mutable_typed()->set_id(prompt.id());
  report.mutable_typed()->set_status(outcome ? v1::Prompt::STATUS_SUBMITTED
                                             : v1::Prompt::STATUS_NOT_SUBMITTED);
  if (!outcome) report.mutable_typed()->set_reason(valid_utf8(outcome.failure().message));
  best_effort(link_.witness(report, true));
  return true;
}

}  // namespace stet::terminal
