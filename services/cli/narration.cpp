#include "services/cli/narration.hpp"

#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "core/evidence/judge.hpp"
#include "core/workflow/model.hpp"

namespace stet::cli {
namespace {

/// The role in which somebody acted, or else who it was. On a shared server it is both.
std::string who(const v1::Actor& by) {
  if (by.has_rights()) return by.role().empty() ? by.name() : cat(by.role(), " (", by.name(), ")");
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
  for (const v1::Idea& idea : move.taken()) text += cat("; takes the idea `", idea.title(), "`");
  for (const v1::Check& guard : move.guards()) {
    text += cat("; `", guard.expression(), "` ",
                !guard.error().empty() ? "cannot be evaluated"
                : guard.holds()        ? "holds"
                                       : "does not hold");
  }
  return {{text, tone::bold}};
}

narrated narrate(const v1::TaskFinished& finished) {
  // A fan's bar tells of its elements, and a decision's move of the decision.
  const bool is_part = workflow::index_in(finished.task()) ||
                       finished.task().ends_with(":decide") || finished.of_pairing();
  return {{cat(finished.task(), " ", status_of(finished.status(), finished.reason()),
               finished.visit() == 0 ? " on the base" : "",
               finished.has_fan() && finished.status() == v1::TASK_STATUS_SUCCEEDED
                   ? cat(" (", tally_of(finished.fan()), ")")
                   : "",
               because(finished.reason()),
               finished.ignored().empty() ? "" : "; left out, as git ignores it: ",
               first_few(finished.ignored())),
           finished.lacks().empty() ? tone_of(finished.status()) : tone::wary},
          !is_part || finished.status() == v1::TASK_STATUS_FAILED};
}

narrated narrate(const v1::TaskQueued& queued) {
  static const std::map<v1::Pairing::Kind, const char*> trees = {
      {v1::Pairing::KIND_BASE, "on the base"},
      {v1::Pairing::KIND_SUBJECT, "on the subject"},
      {v1::Pairing::KIND_OLD_CODE, "with the new tests on the old code"},
      {v1::Pairing::KIND_OLD_TESTS, "with the old tests on the new code"},
      {v1::Pairing::KIND_CANARY, "with a case added that must fail"},
      {v1::Pairing::KIND_CANARY_CONTROL, "with that case on the old code"}};
  const v1::Pairing& pairing = queued.pairing();
  const auto tree = trees.find(pairing.kind());
  if (tree == trees.end())
    return aside(
        cat(queued.task(), queued.held() ? " held for a person" : " queued for " + queued.queue()));
  const bool is_rerun = pairing.kind() < v1::Pairing::KIND_CANARY && !pairing.rerun().empty();
  return {{cat(queued.task(), is_rerun ? cat(" reruns ", first_few(pairing.rerun())) : " runs", " ",
               tree->second),
           tone::dim}};
}

narrated narrate(const v1::Evidence& made) {
  if (made.proof().has_next())
    return aside(cat("evidence `", made.name(), "` awaits another pairing"));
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

narrated narrate(const v1::Spent& spent) {
  const std::string& model = spent.usage().model();
  return {{cat(spent.task().empty() ? "a child run" : spent.task(), " used ",
               spend_of(spent.spend()), model.empty() ? "" : " of " + model),
           tone::dim},
          false};
}

narrated narrate(const v1::IdeaOffered& offered, const v1::Actor& by) {
  const v1::Idea& idea = offered.idea();
  return {{cat(who(by), idea.votes() > 1 ? " seconds" : " offers", " the idea ", idea.id(), ": ",
               idea.title())}};
}

narrated narrate(const v1::IdeaClosed& closed) {
  const v1::Idea& idea = closed.idea();
  return {{cat("the idea ", idea.id(), " is ", word(idea.status()),
               idea.promoted_to().empty() ? because(idea.reason()) : " to " + idea.promoted_to())}};
}

template <class Grant>
narrated narrate_grant(const Grant& grant, std::string_view verb) {
  return aside(cat(grant.task().empty() ? "this run" : "the run of " + grant.task(), verb,
                   counted(grant.total(), "task"), " in all"));
}

}  // namespace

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
    case v1::TASK_STATUS_JOINING:
    case v1::TASK_STATUS_RUNNING: return tone::bold;
    case v1::TASK_STATUS_HELD:
    case v1::TASK_STATUS_RETRYING: return tone::wary;
    case v1::TASK_STATUS_FAILED: return tone::bad;
    case v1::TASK_STATUS_SUCCEEDED: return tone::none;
    default: return tone::dim;
  }
}

std::string status_of(v1::TaskStatus status, const std::string& reason) {
  if (status == v1::TASK_STATUS_JOINING) return "running";
  return status == v1::TASK_STATUS_SUCCEEDED && !reason.empty() ? "finished" : word(status);
}

std::string spend_of(const v1::Spend& spent) {
  const std::string tokens = spent.tokens() > 0 ? counted(spent.tokens(), "token") : "";
  return spent.usd() > 0 ? cat(dollars(spent.usd()), tokens.empty() ? "" : ", ", tokens) : tokens;
}

std::string tally_of(const v1::Fan& fan) {
  return cat(fan.succeeded(), " of ", fan.count(), " done",
             fan.failed() > 0 ? cat(", ", fan.failed(), " failed") : "",
             fan.skipped() > 0 ? cat(", ", fan.skipped(), " skipped") : "");
}

narrated narrate(const v1::Event& event) {
  switch (event.type_case()) {
    case v1::Event::kRunStarted: return narrate(event.run_started());
    case v1::Event::kRunEnded:
      return {{word(event.run_ended().outcome()) + because(event.run_ended().reason()),
               tone_of(event.run_ended().outcome())},
              false};
    case v1::Event::kRunForked: {
      const v1::ForkPoint& point = event.run_forked().origin().fork();
      const auto& again = event.run_forked().again();
      const auto& claims = event.run_forked().claims();
      return {{cat("forked from ", point.run(), " after event ", point.sequence(),
                   claims.empty() ? "" : "; to be proved anew: ", first_few(claims, 8),
                   again.empty() ? "" : "; to do again: ", first_few(again, 8))}};
    }
    case v1::Event::kRunErased:
      return {{"erased" + because(event.run_erased().reason()), tone::wary}};
    case v1::Event::kRunPaused: return {{"paused", tone::wary}};
    case v1::Event::kRunResumed: return {{"resumed"}};
    case v1::Event::kRunYielded:
      return aside(event.run_yielded().over() ? "has no more to do for now"
                                              : "goes on in the next batch");
    case v1::Event::kCancelRequested:
      return {{"cancelling" + because(event.cancel_requested().reason()), tone::wary}};
    case v1::Event::kTransitioned: return narrate(event.transitioned(), event.by());
    case v1::Event::kWaitBegan: {
      const auto& named = event.wait_began().named_events();
      if (!event.wait_began().decision().empty()) return aside("waits for its agent to decide");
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
    case v1::Event::kTaskQueued: return narrate(event.task_queued());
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
                   "): ", asked.summary(), because(clip(trim(asked.prompt().text()), 200))),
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
    case v1::Event::kAnswerRefused:
      return {
          {cat("the answer of ", who(event.by()), " is refused: ", event.answer_refused().reason()),
           tone::wary}};
    case v1::Event::kFanBegan:
      return {{cat(event.fan_began().task(), " has ",
                   counted(event.fan_began().fan().count(), "element"))}};
    case v1::Event::kChildStarted:
      return {{cat(event.child_started().task(), " starts the run ", event.child_started().run())},
              !workflow::index_in(event.child_started().task())};
    case v1::Event::kPlanAdopted:
      return {
          {cat(event.plan_adopted().result().task(), " plans ",
               event.plan_adopted().tasks().empty() ? "nothing"
                                                    : first_few(event.plan_adopted().tasks(), 8))}};
    case v1::Event::kSpent: return narrate(event.spent());
    case v1::Event::kCeilingReached: return aside("the team has spent its ceiling for the month");
    case v1::Event::kEditKept:
      return aside(cat("the edits of ", event.edit_kept().task(), " are kept aside"));
    case v1::Event::kChildStopped:
      return aside(cat(event.child_stopped().run(), " has stopped, and leaves ",
                       counted(event.child_stopped().raised_size(), "effect"), " in doubt"));
    case v1::Event::kTasksWanted: return narrate_grant(event.tasks_wanted(), " asks for ");
    case v1::Event::kTasksGranted: return narrate_grant(event.tasks_granted(), " may have ");
    case v1::Event::kLettersDelivered:
      return aside(counted(event.letters_delivered().names_size(), "letter") + " delivered");
    case v1::Event::kIdeaOffered: return narrate(event.idea_offered(), event.by());
    case v1::Event::kIdeaClosed: return narrate(event.idea_closed());
    case v1::Event::kIdeasRequested:
      return aside("asks the team for the ideas " + first_few(event.ideas_requested().ids()));
    case v1::Event::kIdeasSent:
      return aside(cat("gives ", counted(event.ideas_sent().ids_size(), "idea"), " to ",
                       event.ideas_sent().to().empty() ? "the team" : event.ideas_sent().to()));
    case v1::Event::kIdeasReceived:
      return aside("receives " + counted(event.ideas_received().ideas_size(), "idea"));
    default: return narrate_operation(event);
  }
}

}  // namespace stet::cli
