#include "services/narration/narration.hpp"

#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/words.hpp"
#include "core/evidence/judge.hpp"
#include "core/team/rights.hpp"
#include "core/workflow/model.hpp"

namespace stet::narration {
namespace {

/// A line about the engine's own work, which only a full log shows.
template <class... Parts>
line housekeeping(const Parts&... parts) {
  return {cat(parts...), tone::dim, false};
}

/// The role in which somebody acted, or else who it was. On a shared server it is both.
std::string who(const v1::Actor& actor) {
  if (actor.has_rights())
    return actor.role().empty() ? actor.name() : cat(actor.role(), " (", actor.name(), ")");
  return !actor.role().empty()                  ? actor.role()
         : actor.kind() == v1::Actor::KIND_TASK ? actor.name()
                                                : "an operator";
}

line narrate_transition(const v1::Transitioned& move, const v1::Actor& actor) {
  std::string text = move.from().empty() ? "→ " + move.to()
                                         : cat(move.from(), " → ", move.to(), " on ", move.event());
  if (move.approves() || (!move.question().empty() && actor.kind() != v1::Actor::KIND_ENGINE))
    text += cat(move.approves() ? ", approved by " : ", decided by ", who(actor),
                because(move.reason()));
  for (const v1::Idea& idea : move.taken()) text += cat("; takes the idea `", idea.title(), "`");
  for (const v1::Check& guard : move.guards()) {
    text += cat("; `", guard.expression(), "` ",
                !guard.error().empty() ? "cannot be evaluated"
                : guard.holds()        ? "holds"
                                       : "does not hold");
  }
  return {text, tone::bold};
}

std::string what_was_reused(const v1::Reuse& reuse) {
  if (reuse.has_result()) return cat(", as run ", reuse.result().run(), " measured it");
  return reuse.has_setup() ? cat(", with the setup of run ", reuse.setup().run()) : "";
}

line narrate_task_end(const v1::TaskFinished& finished) {
  // An element of `for_each`, a decision and a pairing are each summed up by a later event.
  const bool is_part = workflow::index_in(finished.task()) ||
                       finished.task().ends_with(":decide") || finished.of_pairing();
  return {cat(finished.task(), " ", status_of(finished.status(), finished.reason()),
              finished.visit() == 0 ? " on the base" : "", what_was_reused(finished.end().reuse()),
              finished.has_fan() && finished.status() == v1::TASK_STATUS_SUCCEEDED
                  ? cat(" (", tally_of(finished.fan()), ")")
                  : "",
              because(finished.reason()),
              finished.ignored().empty() ? "" : "; left out, as git ignores it or setup made it: ",
              first_few(finished.ignored())),
          finished.lacks().empty() ? tone_of(finished.status()) : tone::wary,
          !is_part || finished.status() == v1::TASK_STATUS_FAILED};
}

line narrate_queued_task(const v1::TaskQueued& queued) {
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
    return housekeeping(queued.task(),
                        queued.held() ? " held for a person" : " queued for " + queued.queue());
  const bool is_rerun = pairing.kind() < v1::Pairing::KIND_CANARY && !pairing.rerun().empty();
  return {cat(queued.task(), is_rerun ? cat(" reruns ", first_few(pairing.rerun())) : " runs", " ",
              tree->second),
          tone::dim};
}

line narrate_evidence(const v1::Evidence& recorded) {
  if (recorded.proof().has_next())
    return housekeeping("evidence `", recorded.name(), "` awaits another pairing");
  std::vector<std::string> codes;
  for (const v1::Finding& each : recorded.findings()) codes.push_back(each.code());
  if (recorded.visit() == 0 && !codes.empty())
    return {cat("`", recorded.name(), "` is unhealthy on the base (", join(codes),
                "): ", recorded.findings(0).message()),
            tone::wary};
  const std::string& compared = recorded.comparison().summary();
  return {cat("evidence `", recorded.name(), "` from ", recorded.task(),
              recorded.visit() == 0 ? " on the base" : "", ": ",
              codes.empty() ? "healthy" : join(codes), compared.empty() ? "" : "; ", compared),
          tone::none, !compared.empty()};
}

line narrate_run_start(const v1::RunStarted& started) {
  std::string text = cat(started.workflow(), " starts on ", short_digest(started.base()));
  if (started.has_rework())
    text += cat(", with the work of `", started.rework().asked().run(), "`");
  for (const v1::Gap& each : started.gaps())
    text += cat("; warning: no worker offers `", join(each.lacks(), "` and `"), "` for `",
                each.task(), "`");
  return {text, started.gaps().empty() ? tone::none : tone::wary, !started.gaps().empty()};
}

line narrate_amendment(const v1::ContractAmended& amended, const v1::Actor& actor) {
  std::set<std::string> changed(amended.claims().begin(), amended.claims().end());
  changed.insert(amended.evidence().begin(), amended.evidence().end());
  return {cat(who(actor), " amends the contract",
              changed.empty() ? "" : cat(" (`", join(changed, "`, `"), "`)"),
              because(amended.reason())),
          tone::wary};
}

line narrate_subject_change(const v1::SubjectChanged& changed, const v1::Actor& actor) {
  if (actor.kind() == v1::Actor::KIND_USER)
    return {cat(who(actor), " hands the work back as ", short_digest(changed.subject().digest()))};
  return {cat("the subject is ",
              changed.task().empty() && !changed.is_proposal() ? "restored to " : "now ",
              short_digest(changed.subject().digest())),
          tone::dim};
}

line narrate_spend(const v1::Spent& spent) {
  const std::string& model = spent.usage().model();
  return housekeeping(spent.task().empty() ? "a child run" : spent.task(), " used ",
                      spend_of(spent.spend()), model.empty() ? "" : " of " + model);
}

line narrate_offered_idea(const v1::IdeaOffered& offered, const v1::Actor& actor) {
  const v1::Idea& idea = offered.idea();
  return {cat(who(actor), idea.votes() > 1 ? " seconds" : " offers", " the idea ", idea.id(), ": ",
              idea.title())};
}

line narrate_closed_idea(const v1::IdeaClosed& closed) {
  const v1::Idea& idea = closed.idea();
  return {cat("the idea ", idea.id(), " is ", word(idea.status()),
              idea.promoted_to().empty() ? because(idea.reason()) : " to " + idea.promoted_to())};
}

template <class Grant>
line narrate_grant(const Grant& grant, std::string_view verb) {
  return housekeeping(grant.task().empty() ? "this run" : "the run of " + grant.task(), verb,
                      counted(grant.total(), "task"), " in all");
}

std::string name_of(const v1::Mail& mail) { return cat("the ", word(mail.kind()), " ", mail.id()); }

line narrate_arrived_mail(const v1::MailArrived& arrived) {
  const v1::Mail& mail = arrived.mail();
  return {cat(mail.to(), " gets ", name_of(mail), " from ", mail.from(),
              because(clip(mail.body().text(), 100))),
          arrived.for_person() ? tone::wary : tone::none};
}

line narrate_sighting(const v1::AgentObserved& observed) {
  const v1::Sighting& seen = observed.seen();
  if (!observed.stale().empty())
    return {cat(observed.agent(), " is stale: ", observed.stale()), tone::bad};
  const bool is_blocked = seen.state() == v1::Sighting::STATE_BLOCKED;
  return {
      cat(observed.agent(), " is ",
          seen.state() == 0 ? "as it was" : cat(word(seen.state()), " (", word(seen.source()), ")"),
          because(seen.detail())),
      is_blocked ? tone::wary : tone::dim, is_blocked};
}

line narrate_agent_start(const v1::AgentStarted& started) {
  const std::string& address = started.agent().address();
  return {cat(address, " starts on ", started.terminal().host(), " as incarnation ",
              started.agent().incarnation(), "; join it with `stet attach ", address, "`")};
}

line narrate_review_draw(const v1::ReviewDrawn& draw) {
  return {cat(draw.run(), draw.drawn() ? " is" : " is not",
              " drawn for a second review: the chance was ", rounded(draw.chance()),
              " and the roll ", rounded(draw.roll()))};
}

v1::Narration::Tone to_proto(tone value) {
  switch (value) {
    case tone::none: break;
    case tone::bold: return v1::Narration::TONE_BOLD;
    case tone::dim: return v1::Narration::TONE_DIM;
    case tone::good: return v1::Narration::TONE_GOOD;
    case tone::bad: return v1::Narration::TONE_BAD;
    case tone::wary: return v1::Narration::TONE_WARY;
  }
  return v1::Narration::TONE_UNSPECIFIED;
}

}  // namespace

line narrate(const v1::Event& event) {
  // No default, so that a new type of event does not compile until it has its words.
  switch (event.type_case()) {
    // Runs.
    case v1::Event::kRunStarted: return narrate_run_start(event.run_started());
    case v1::Event::kRunEnded:
      return {word(event.run_ended().outcome()) + because(event.run_ended().reason()),
              tone_of(event.run_ended().outcome()), false};
    case v1::Event::kRunForked: {
      const v1::ForkPoint& point = event.run_forked().origin().fork();
      const auto& again = event.run_forked().again();
      const auto& claims = event.run_forked().claims();
      return {cat("forked from ", point.run(), " after event ", point.sequence(),
                  claims.empty() ? "" : "; to be proved anew: ", first_few(claims, 8),
                  again.empty() ? "" : "; to do again: ", first_few(again, 8))};
    }
    case v1::Event::kRunErased:
      return {"erased" + because(event.run_erased().reason()), tone::wary};
    case v1::Event::kRunPaused: return {"paused", tone::wary};
    case v1::Event::kRunResumed: return {"resumed"};
    case v1::Event::kRunYielded:
      return housekeeping(event.run_yielded().over() ? "has no more to do for now"
                                                     : "goes on in the next batch");
    case v1::Event::kCancelRequested:
      return {"cancelling" + because(event.cancel_requested().reason()), tone::wary};
    case v1::Event::kTransitioned: return narrate_transition(event.transitioned(), event.by());
    case v1::Event::kWaitBegan: {
      const auto& named = event.wait_began().named_events();
      if (!event.wait_began().decision().empty())
        return housekeeping("waits for its agent to decide");
      return {
          named.empty() ? "waits for its timeout" : cat("waits for `", join(named, "` or `"), "`"),
          tone::wary, !event.wait_began().asks()};
    }
    case v1::Event::kSignalIgnored:
      return {
          cat("`", event.signal_ignored().event(), "` ignored: ", event.signal_ignored().reason()),
          tone::wary};
    case v1::Event::kErrorRaised:
      return {event.error_raised().finding().message(), tone::bad, false};
    case v1::Event::kTaskQueued: return narrate_queued_task(event.task_queued());
    case v1::Event::kTaskRequeued:
      return housekeeping(event.task_requeued().task(), " queued again");
    case v1::Event::kAttemptStarted:
      return housekeeping(event.attempt_started().task(), " begins attempt ",
                          event.attempt_started().attempt());
    case v1::Event::kAttemptAbandoned:
      return {cat(event.attempt_abandoned().task(),
                  event.attempt_abandoned().held() ? " was cut off: " : " will be tried again: ",
                  event.attempt_abandoned().reason()),
              tone::wary};
    case v1::Event::kTaskFinished: return narrate_task_end(event.task_finished());
    case v1::Event::kSubjectChanged:
      return narrate_subject_change(event.subject_changed(), event.by());
    case v1::Event::kEvidenceRecorded:
      return narrate_evidence(event.evidence_recorded().evidence());
    case v1::Event::kClaimFailed:
      return {cat("`", event.claim_failed().failure().claim(), "` is false on ",
                  short_digest(event.claim_failed().failure().subject())),
              tone::none, false};
    case v1::Event::kFlakinessSeen:
      return {cat("flaky: `", event.flakiness_seen().claim(),
                  "` held on a rerun, and its failure stands"),
              tone::wary};
    case v1::Event::kJudged: {
      const v1::Judgment& judged = event.judged().judgment();
      const std::string code =
          judged.findings().empty() ? "" : cat(" (", judged.findings(0).code(), ")");
      return {cat("verdict ", word(judged.verdict()), code, ": ", evidence::reason_for(judged)),
              tone_of(judged.verdict())};
    }
    case v1::Event::kQuestionAsked: {
      const v1::Question& question = event.question_asked().question();
      return {cat("asks ", question.role().empty() ? "an operator" : question.role(), " (",
                  question.id(), "): ", question.summary(),
                  because(clip(trim(question.prompt().text()), 200))),
              tone::wary};
    }
    case v1::Event::kQuestionAnswered: {
      const v1::QuestionAnswered& answered = event.question_answered();
      return {cat(who(event.by()), " answers ", answered.question(), " with `", answered.event(),
                  "`", because(answered.reason()))};
    }
    case v1::Event::kClaimWaived: {
      const v1::Waiver& waiver = event.claim_waived().waiver();
      return {cat(who(event.by()), " waives `", waiver.claim(), "` on ",
                  short_digest(waiver.subject()), because(waiver.reason())),
              tone::wary};
    }
    case v1::Event::kContractAmended:
      return narrate_amendment(event.contract_amended(), event.by());
    case v1::Event::kPinChanged:
      return {cat(event.pin_changed().pinned() ? "pinned as a baseline" : "unpinned",
                  because(event.pin_changed().reason()))};
    case v1::Event::kAnswerRefused:
      return {
          cat("the answer of ", who(event.by()), " is refused: ", event.answer_refused().reason()),
          tone::wary};
    case v1::Event::kFanBegan:
      return {cat(event.fan_began().task(), " has ",
                  counted(event.fan_began().fan().count(), "element"))};
    case v1::Event::kChildStarted:
      return {cat(event.child_started().task(), " starts the run ", event.child_started().run()),
              tone::none, !workflow::index_in(event.child_started().task())};
    case v1::Event::kPlanAdopted:
      return {cat(event.plan_adopted().result().task(), " plans ",
                  event.plan_adopted().tasks().empty()
                      ? "nothing"
                      : first_few(event.plan_adopted().tasks(), 8))};
    case v1::Event::kSpent: return narrate_spend(event.spent());
    case v1::Event::kCeilingReached:
      return housekeeping("the team has spent its ceiling for the month");
    case v1::Event::kEditKept:
      return housekeeping("the edits of ", event.edit_kept().task(), " are kept aside");
    case v1::Event::kChildStopped:
      return housekeeping(event.child_stopped().run(), " has stopped, and leaves ",
                          counted(event.child_stopped().raised_size(), "effect"), " in doubt");
    case v1::Event::kTasksWanted: return narrate_grant(event.tasks_wanted(), " asks for ");
    case v1::Event::kTasksGranted: return narrate_grant(event.tasks_granted(), " may have ");
    case v1::Event::kLettersDelivered:
      return housekeeping(counted(event.letters_delivered().names_size(), "letter") + " delivered");

    // Ideas.
    case v1::Event::kIdeaOffered: return narrate_offered_idea(event.idea_offered(), event.by());
    case v1::Event::kIdeaClosed: return narrate_closed_idea(event.idea_closed());
    case v1::Event::kIdeasRequested:
      return housekeeping("asks the team for the ideas " +
                          first_few(event.ideas_requested().ids()));
    case v1::Event::kIdeasSent:
      return housekeeping("gives ", counted(event.ideas_sent().ids_size(), "idea"), " to ",
                          event.ideas_sent().to().empty() ? "the team" : event.ideas_sent().to());
    case v1::Event::kIdeasReceived:
      return housekeeping("receives " + counted(event.ideas_received().ideas_size(), "idea"));

    // Mail.
    case v1::Event::kMailSent: {
      const v1::Mail& mail = event.mail_sent().mail();
      return housekeeping(mail.from(), " sends ", name_of(mail), " to ", mail.to());
    }
    case v1::Event::kMailArrived: return narrate_arrived_mail(event.mail_arrived());
    case v1::Event::kMailRefused:
      return housekeeping(event.mail_refused().id(),
                          " is refused: ", event.mail_refused().reason());
    case v1::Event::kMailRead:
      return housekeeping(event.mail_read().agent(), " reads ", first_few(event.mail_read().ids()));
    case v1::Event::kMailExpired:
      return housekeeping(event.mail_expired().id(), " expires: ", event.mail_expired().reason());
    case v1::Event::kMailDied:
      return {cat(name_of(event.mail_died().letter().mail()),
                  " is a dead letter: ", event.mail_died().letter().reason()),
              tone::wary};
    case v1::Event::kDeadLetterDropped:
      return housekeeping("the dead letter ", event.dead_letter_dropped().id(), " is dropped");
    case v1::Event::kRequestOverdue:
      return {cat("the request ", event.request_overdue().id(), " is overdue"), tone::wary};
    case v1::Event::kObligationClosed: {
      const v1::ObligationClosed& closed = event.obligation_closed();
      return housekeeping("the request ", closed.obligation().id(), " is ", word(closed.how()),
                          because(closed.reason()));
    }

    // Agents in terminals.
    case v1::Event::kAgentStarted: return narrate_agent_start(event.agent_started());
    case v1::Event::kAgentObserved: return narrate_sighting(event.agent_observed());
    case v1::Event::kAgentStopRequested:
      return housekeeping(event.agent_stop_requested().agent(),
                          " is to stop: ", event.agent_stop_requested().reason());
    case v1::Event::kAgentEnded:
      return {cat(event.agent_ended().agent(), " ends: ", event.agent_ended().reason()), tone::wary,
              event.agent_ended().lost()};
    case v1::Event::kPromptQueued: {
      const v1::PromptQueued& queued = event.prompt_queued();
      return housekeeping("prompt ", queued.prompt().id(), " is queued for ", queued.agent(),
                          because(clip(queued.prompt().text().text(), 100)));
    }
    case v1::Event::kPromptMoved: {
      const v1::PromptMoved& moved = event.prompt_moved();
      return housekeeping("prompt ", moved.id(), " is ",
                          moved.status() == v1::Prompt::STATUS_TYPING      ? "being typed"
                          : moved.status() == v1::Prompt::STATUS_SUBMITTED ? "submitted"
                                                                           : "not submitted",
                          because(moved.reason()));
    }

    // The track record.
    case v1::Event::kWorkRecorded:
      return {
          cat(event.work_recorded().run(), " has ended ", word(event.work_recorded().outcome()))};
    case v1::Event::kReviewsSet:
      return {event.reviews_set().has_rate()
                  ? "the least chance of a second review is " + rounded(event.reviews_set().rate())
                  : "second reviews are off"};
    case v1::Event::kReviewDrawn: return narrate_review_draw(event.review_drawn());
    case v1::Event::kReviewGiven:
      return {cat(event.review_given().run(), event.review_given().passed() ? " passes" : " fails",
                  " its second review", because(event.review_given().reason()))};

    // A merge queue.
    case v1::Event::kChangeQueued:
      return {cat(event.change_queued().change().run(), " is queued for ",
                  event.change_queued().branch()),
              tone::dim};
    case v1::Event::kBatchBegan: {
      const v1::Batch& batch = event.batch_began().batch();
      return {cat("proving ", first_few(batch.runs()), " merged onto ", batch.onto().substr(0, 12),
                  ", in run ", batch.proof())};
    }
    case v1::Event::kBatchJudged:
      if (event.batch_judged().is_proved()) return {"the batch is proved", tone::good};
      return {"the batch is not proved", tone::wary};
    case v1::Event::kBatchSettled:
      if (!event.batch_settled().has_landed())
        return {"the branch has moved on without the batch", tone::wary};
      return {cat("the batch has landed as ", event.batch_settled().tip().substr(0, 12)),
              tone::good};
    case v1::Event::kChangeReturned:
      return {cat(event.change_returned().run(), " leaves the queue",
                  because(event.change_returned().reason())),
              tone::bad};

    // A team's settings.
    case v1::Event::kTeamCreated: return {cat(event.by().name(), " makes the team")};
    case v1::Event::kShareSet:
      return {cat(event.by().name(), " sets the most share to ", event.share_set().most_share())};
    case v1::Event::kPolicyApplied:
      return {cat(event.by().name(), " applies a policy with ",
                  counted(event.policy_applied().policy().members_size(), "member"))};
    case v1::Event::kTokenIssued: {
      const v1::Token& token = event.token_issued().token();
      return {cat(event.by().name(), " issues the token ", team::id_of(token), " to ",
                  token.principal(), ", until ", format_time(token.expires_us()).substr(0, 10))};
    }
    case v1::Event::kTokenRevoked: {
      const v1::TokenRevoked& revoked = event.token_revoked();
      return {cat(event.by().name(), " revokes the token ", revoked.hash().substr(0, 12), " of ",
                  revoked.principal(), because(revoked.reason()))};
    }
    case v1::Event::kWorkflowPublished:
      return {cat(event.by().name(), " publishes ", event.workflow_published().workflow().name(),
                  "@", event.workflow_published().workflow().version())};
    case v1::Event::kScheduleSet: {
      const v1::Schedule& schedule = event.schedule_set().schedule();
      return {cat(event.by().name(), " sets the schedule ", schedule.name(), " to start ",
                  schedule.workflow(), " at `", schedule.cron(), "`")};
    }
    case v1::Event::kScheduleRemoved:
      return {cat(event.by().name(), " removes the schedule ", event.schedule_removed().name())};
    case v1::Event::kScheduleFired: {
      const v1::ScheduleFired& fired = event.schedule_fired();
      return {cat(fired.run(), " is ", word(fired.stage()), because(fired.reason())),
              fired.reason().empty() ? tone::dim : tone::wary};
    }
    case v1::Event::kWebhookCalled: {
      const v1::WebhookCalled& called = event.webhook_called();
      return {cat("the webhook ", called.name(), " takes ",
                  counted(called.delivered_size(), "request"), because(called.fault())),
              called.fault().empty() ? tone::dim : tone::wary};
    }

    case v1::Event::TYPE_NOT_SET: break;
  }
  return {"an event that this Stet does not know; upgrade it", tone::wary};
}

void add_narrations(v1::LogResponse& page) {
  for (v1::LogResponse::Entry& entry : *page.mutable_entries()) {
    line words = narrate(entry.event());
    v1::Narration& message = *entry.mutable_narration();
    message.set_text(std::move(words.text));
    message.set_tone(to_proto(words.tone));
    message.set_is_notable(words.is_notable);
  }
}

}  // namespace stet::narration
