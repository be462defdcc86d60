#include "services/cli/narration.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/evidence/judge.hpp"
#include "os/system.hpp"

namespace stet::cli {
namespace {

std::string because(const std::string& reason) { return reason.empty() ? "" : ": " + reason; }

tone tone_of(v1::Outcome outcome) {
  return outcome == v1::OUTCOME_ACCEPTED   ? tone::good
         : outcome == v1::OUTCOME_REJECTED ? tone::bad
                                           : tone::wary;
}

tone tone_of(v1::Verdict verdict) {
  return verdict == v1::VERDICT_PASSED   ? tone::good
         : verdict == v1::VERDICT_FAILED ? tone::bad
                                         : tone::wary;
}

tone tone_of(v1::TaskStatus status) {
  switch (status) {
    case v1::TASK_STATUS_RUNNING: return tone::bold;
    case v1::TASK_STATUS_HELD:
    case v1::TASK_STATUS_RETRYING: return tone::wary;
    case v1::TASK_STATUS_FAILED: return tone::bad;
    case v1::TASK_STATUS_SUCCEEDED: return tone::none;
    default: return tone::dim;
  }
}

/// A source of evidence succeeds whatever its exit code, but that word would mislead a reader.
template <class Task>
std::string status_of(const Task& task) {
  return task.status() == v1::TASK_STATUS_SUCCEEDED && !task.reason().empty() ? "finished"
                                                                              : word(task.status());
}

/// The role in which somebody acted, or else who it was.
std::string who(const v1::Actor& by) {
  return !by.role().empty()                  ? by.role()
         : by.kind() == v1::Actor::KIND_TASK ? by.name()
                                             : "an operator";
}

narrated narrate(const v1::Transitioned& move, const v1::Actor& by) {
  std::string text = move.from().empty() ? "→ " + move.to()
                                         : cat(move.from(), " → ", move.to(), " on ", move.event());
  if (move.approves() || (!move.question().empty() && by.kind() != v1::Actor::KIND_ENGINE))
    text +=
        cat(move.approves() ? ", approved by " : ", decided by ", who(by), because(move.reason()));
  for (const v1::Check& guard : move.guards()) {
    text += cat("; `", guard.expression(), "` ",
                !guard.error().empty() ? "cannot be evaluated"
                : guard.holds()        ? "holds"
                                       : "does not hold");
  }
  return {{text, tone::bold}};
}

narrated narrate(const v1::TaskFinished& finished) {
  return {{cat(finished.task(), " ", status_of(finished),
               finished.visit() == 0 ? " on the base" : "", because(finished.reason())),
           finished.lacks().empty() ? tone_of(finished.status()) : tone::wary}};
}

narrated narrate(const v1::Evidence& made) {
  std::vector<std::string> codes;
  for (const v1::Finding& each : made.findings()) codes.push_back(each.code());
  if (made.visit() == 0 && !codes.empty())
    return {{cat("`", made.name(), "` is unhealthy on the base (", join(codes),
                 "): ", made.findings(0).message()),
             tone::wary}};
  const std::string& compared = made.comparison().summary();
  return {{cat("evidence `", made.name(), "` from ", made.task(),
               made.visit() == 0 ? " on the base" : "", ": ",
               codes.empty() ? "healthy" : join(codes), compared.empty() ? "" : "; ", compared)},
          !compared.empty()};
}

narrated narrate(const v1::RunStarted& started) {
  std::string text = cat(started.workflow(), " starts on ", short_digest(started.base()));
  for (const v1::Gap& each : started.gaps())
    text += cat("; warning: no worker offers `", join(each.lacks(), "` and `"), "` for `",
                each.task(), "`");
  return {{text, started.gaps().empty() ? tone::none : tone::wary}, !started.gaps().empty()};
}

narrated narrate(const v1::ContractAmended& amended, const v1::Actor& by) {
  std::set<std::string> changed(amended.claims().begin(), amended.claims().end());
  changed.insert(amended.evidence().begin(), amended.evidence().end());
  return {{cat(who(by), " amends the contract",
               changed.empty() ? "" : cat(" (`", join(changed, "`, `"), "`)"),
               because(amended.reason())),
           tone::wary}};
}

narrated narrate(const v1::SubjectChanged& changed) {
  return {{cat("the subject is ", changed.task().empty() ? "restored to " : "now ",
               short_digest(changed.subject().digest())),
           tone::dim}};
}

}  // namespace

narrated narrate(const v1::Event& event) {
  switch (event.type_case()) {
    case v1::Event::kRunStarted: return narrate(event.run_started());
    case v1::Event::kRunEnded:
      return {{word(event.run_ended().outcome()) + because(event.run_ended().reason()),
               tone_of(event.run_ended().outcome())},
              false};
    case v1::Event::kRunPaused: return {{"paused", tone::wary}};
    case v1::Event::kRunResumed: return {{"resumed"}};
    case v1::Event::kRunYielded: return {{"goes on in the next batch", tone::dim}, false};
    case v1::Event::kCancelRequested:
      return {{"cancelling" + because(event.cancel_requested().reason()), tone::wary}};
    case v1::Event::kTransitioned: return narrate(event.transitioned(), event.by());
    case v1::Event::kWaitBegan: {
      const auto& named = event.wait_began().named_events();
      return {
          {named.empty() ? "waits for its timeout" : cat("waits for `", join(named, "` or `"), "`"),
           tone::wary},
          !event.wait_began().asks()};
    }
    case v1::Event::kSignalIgnored:
      return {
          {cat("`", event.signal_ignored().event(), "` ignored: ", event.signal_ignored().reason()),
           tone::wary}};
    case v1::Event::kErrorRaised:
      return {{event.error_raised().finding().message(), tone::bad}, false};
    case v1::Event::kTaskQueued:
      return {{cat(event.task_queued().task(), event.task_queued().held()
                                                   ? " held for a person"
                                                   : " queued for " + event.task_queued().queue()),
               tone::dim},
              false};
    case v1::Event::kTaskRequeued:
      return {{event.task_requeued().task() + " queued again", tone::dim}, false};
    case v1::Event::kAttemptStarted:
      return {{cat(event.attempt_started().task(), " begins attempt ",
                   event.attempt_started().attempt()),
               tone::dim},
              false};
    case v1::Event::kAttemptAbandoned:
      return {{cat(event.attempt_abandoned().task(),
                   event.attempt_abandoned().held() ? " was cut off: " : " will be tried again: ",
                   event.attempt_abandoned().reason()),
               tone::wary}};
    case v1::Event::kTaskFinished: return narrate(event.task_finished());
    case v1::Event::kSubjectChanged: return narrate(event.subject_changed());
    case v1::Event::kEvidenceRecorded: return narrate(event.evidence_recorded().evidence());
    case v1::Event::kClaimFailed:
      return {{cat("`", event.claim_failed().failure().claim(), "` is false on ",
                   short_digest(event.claim_failed().failure().subject()))},
              false};
    case v1::Event::kFlakinessSeen:
      return {{cat("flaky: `", event.flakiness_seen().claim(),
                   "` held on a rerun, and its failure stands"),
               tone::wary}};
    case v1::Event::kJudged: {
      const v1::Judgment& judged = event.judged().judgment();
      const std::string code =
          judged.findings().empty() ? "" : cat(" (", judged.findings(0).code(), ")");
      return {{cat("verdict ", word(judged.verdict()), code, ": ", evidence::reason_for(judged)),
               tone_of(judged.verdict())}};
    }
    case v1::Event::kQuestionAsked: {
      const v1::Question& asked = event.question_asked().question();
      return {{cat("asks ", asked.role().empty() ? "an operator" : asked.role(), " (", asked.id(),
                   "): ", asked.summary()),
               tone::wary}};
    }
    case v1::Event::kQuestionAnswered: {
      const v1::QuestionAnswered& answered = event.question_answered();
      return {{cat(who(event.by()), " answers ", answered.question(), " with `", answered.event(),
                   "`", because(answered.reason()))}};
    }
    case v1::Event::kClaimWaived: {
      const v1::Waiver& waiver = event.claim_waived().waiver();
      return {{cat(who(event.by()), " waives `", waiver.claim(), "` on ",
                   short_digest(waiver.subject()), because(waiver.reason())),
               tone::wary}};
    }
    case v1::Event::kContractAmended: return narrate(event.contract_amended(), event.by());
    case v1::Event::kPinChanged:
      return {{cat(event.pin_changed().pinned() ? "pinned as a baseline" : "unpinned",
                   because(event.pin_changed().reason()))}};
    case v1::Event::TYPE_NOT_SET: break;
  }
  return {{"an event that this Stet does not know; upgrade it", tone::wary}};
}

cell standing_of(const v1::Run& run) {
  if (run.outcome() != v1::OUTCOME_UNSPECIFIED)
    return {word(run.outcome()), tone_of(run.outcome())};
  if (run.cancelling()) return {"cancelling", tone::wary};
  if (run.paused()) return {"paused", tone::wary};
  if (!run.waits_for().empty() || !run.questions().empty()) return {"waiting", tone::wary};
  return lack_of_workers(run).empty() ? cell{"open"} : cell{"no worker", tone::wary};
}

std::string place_of(const v1::Run& run) {
  return run.state().empty() ? "before its first state" : cat("in `", run.state(), "`");
}

std::vector<std::string> events_of(const v1::Question& question) {
  std::vector<std::string> names(question.options_size());
  std::ranges::transform(question.options(), names.begin(), &v1::Question::Option::name);
  return names;
}

std::string lack_of_workers(const v1::Run& run) {
  std::set<std::string> capabilities;
  std::set<std::string> queues;
  for (const v1::Run::Task& task : run.tasks()) {
    if (!task.unattended()) continue;
    if (run.own_worker() && !task.external())
      return cat("the run has tasks and no worker; carry on with `stet resume ", run.id(), "`");
    queues.insert(task.queue());
    capabilities.insert(task.capabilities().begin(), task.capabilities().end());
  }
  if (queues.empty()) return "";
  const bool external = std::ranges::all_of(
      run.tasks(), [](const auto& task) { return !task.unattended() || task.external(); });
  return cat("no worker serves `", join(queues, "` or `"),
             capabilities.empty() ? "" : cat("` with `", join(capabilities, "` and `")), "`; ",
             external
                 ? "start the program that claims those tasks"
                 : cat("start one with `stet worker --queue ", join(queues, " "),
                       capabilities.empty() ? "" : " --offers ", join(capabilities, ","), "`"));
}

std::string next_move(const v1::Run& run) {
  const std::string& id = run.id();
  if (run.outcome() == v1::OUTCOME_ACCEPTED) {
    if (run.subject() == run.base()) return "";
    return cat("read the change with `stet diff ", id, "`, and take it with `stet ",
               run.folder().empty() ? cat("checkout ", id, " DIR`") : cat("apply ", id, "`"));
  }
  if (run.outcome() == v1::OUTCOME_CANCELLED || run.cancelling()) return "";
  if (run.outcome() != v1::OUTCOME_UNSPECIFIED) return cat("see why with `stet explain ", id, "`");
  if (run.paused()) return cat("lift the pause with `stet resume ", id, "`");
  if (!run.questions().empty()) {
    const v1::Question& asked = run.questions(0);
    return cat("read the request with `stet inbox ", asked.id(), "`, and ",
               asked.options().empty() ? "open an event with `stet waive` or `stet amend`"
                                       : cat("answer with `stet decide ", asked.id(), " ",
                                             join(events_of(asked), "` or `"), "`"));
  }
  if (!run.waits_for().empty())
    return cat("send an event, with `stet signal ", id, " ", join(run.waits_for(), "` or `"), "`");
  return lack_of_workers(run);
}

std::vector<row> task_rows(const std::vector<const v1::Run::Task*>& tasks, std::int64_t now) {
  std::vector<row> rows;
  for (const v1::Run::Task* task : tasks) {
    const bool running = task->status() == v1::TASK_STATUS_RUNNING;
    const time_us until = running ? now : task->finished_us();
    const bool timed = task->started_us() != 0 && until != 0;
    rows.push_back({{task->name()},
                    {status_of(*task) + (task->visit() == 0 ? " on the base" : "") +
                         (task->attempt() > 1 ? cat(" (attempt ", task->attempt(), ")") : ""),
                     tone_of(task->status())},
                    {timed ? format_duration(duration(until - task->started_us())) : ""},
                    {running ? task->last_line() : task->reason(), tone::dim}});
  }
  return rows;
}

std::string result_of(const v1::JudgedClaim& claim) {
  return cat(word(claim.result()),
             claim.note().empty()                         ? ""
             : claim.result() == v1::CLAIM_RESULT_SKIPPED ? " as "
                                                          : " ",
             claim.note());
}

std::vector<row> verdict_rows(const v1::Judgment& judged) {
  std::vector<row> rows;
  for (const v1::Finding& each : judged.findings())
    rows.push_back(
        {{each.code(), tone::wary},
         {each.evidence().empty() ? each.message() : cat(each.evidence(), ": ", each.message())}});
  for (const v1::JudgedClaim& claim : judged.claims()) {
    const bool is_set_aside = !claim.note().empty();
    const tone how = claim.result() == v1::CLAIM_RESULT_HOLDS ? tone::good
                     : claim.optional() || is_set_aside       ? tone::wary
                                                              : tone::bad;
    rows.push_back({{word(claim.result()), how},
                    {cat(claim.name(), claim.optional() ? " (optional)" : "",
                         claim.at().empty() ? "" : cat(" (at ", claim.at(), ")"),
                         because(expression::explain(claim.check())),
                         claim.stands() ? ", on an earlier try of this subject" : "",
                         is_set_aside ? "; " + result_of(claim) : "")}});
  }
  for (const v1::Finding& each : judged.warnings())
    rows.push_back({{each.code(), tone::dim},
                    {cat(each.evidence(), " (optional): ", each.message()), tone::dim}});
  return rows;
}

std::vector<row> failure_rows(const v1::Run& run) {
  std::vector<row> rows;
  for (const v1::Failure& each : run.failures()) {
    const auto is_about_it = [&](const auto& seen) {
      return seen.claim() == each.claim() && seen.subject() == each.subject();
    };
    const auto shows_it = [&](const v1::JudgedClaim& claim) {
      return claim.name() == each.claim() && claim.result() == v1::CLAIM_RESULT_FAILS;
    };
    const bool flaky = std::ranges::any_of(run.flakiness(), is_about_it);
    if (each.subject() == run.judgment().subject() &&
        std::ranges::any_of(run.judgment().claims(), shows_it) && !flaky)
      continue;
    rows.push_back({{std::string(short_digest(each.subject())), tone::dim},
                    {cat(each.claim(), because(expression::explain(each.check())),
                         flaky ? "; it passed on a rerun, so it is flaky" : "")}});
  }
  return rows;
}

std::string verdict_of(const v1::Run& run, const v1::Judgment& judged, const palette& paint) {
  std::string text;
  if (judged.verdict() != v1::VERDICT_UNSPECIFIED) {
    text = cat("Verdict: ", paint(tone_of(judged.verdict()), word(judged.verdict())), ", on ",
               word(judged.health()), " evidence",
               judged.subject() == run.subject() ? "" : " about an earlier subject", "\n",
               table_of(verdict_rows(judged), paint, "  "));
  }
  const std::vector<row> earlier = failure_rows(run);
  return earlier.empty() ? text : cat(text, "Earlier failures\n", table_of(earlier, paint, "  "));
}

std::string summary_of(const v1::Run& run, const palette& paint) {
  const cell standing = standing_of(run);
  std::string text =
      cat(paint(tone::bold, "Run " + run.id()), " of ", plain_line(run.workflow()), ": ",
          paint(standing.how, standing.text), " ", place_of(run), ", on subject ",
          short_digest(run.subject()), run.amended() ? ", under an amended contract" : "", "\n",
          indent(plain_line(run.reason()), "  "));

  std::vector<const v1::Run::Task*> tasks;
  for (const v1::Run::Task& task : run.tasks()) tasks.push_back(&task);
  std::ranges::sort(tasks, {}, [](const auto* task) {
    const time_us first = task->started_us() != 0 ? task->started_us() : task->finished_us();
    return std::pair(first != 0 ? first : INT64_MAX, task);
  });
  if (!tasks.empty()) text += "Tasks\n" + table_of(task_rows(tasks, os::now()), paint, "  ");
  return text + verdict_of(run, run.judgment(), paint);
}

}  // namespace stet::cli
