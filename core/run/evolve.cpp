#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/applier.hpp"
#include "core/run/holdings.hpp"
#include "core/team/settings.hpp"

namespace stet::run {

void applier::apply() {
  head_.set_sequence(event_.sequence());
  head_.set_updated_us(event_.time_us());
  if (event_.sequence() == 1) {
    head_.set_team(event_.team());
    head_.set_id(run_of(event_.stream()));
    head_.set_started_us(event_.time_us());
  }
  head_.set_inheriting(!event_.inherited_from().empty());
  head_.inheriting() ? inherit() : apply_type();
  for (const reference& each : references_in(event_))
    memos_.push_back({cat(reference_memos, static_cast<char>(each.type), each.digest), ""});
  // A claim is repeated from its lease instead, for as long as that lasts.
  if (!event_.request_id().empty() && !event_.has_attempt_started()) leave_receipt();
}

void applier::apply_type() {
  switch (event_.type_case()) {
    case v1::Event::kRunStarted: on(event_.run_started()); break;
    case v1::Event::kRunEnded: on(event_.run_ended()); break;
    case v1::Event::kRunForked: on(event_.run_forked()); break;
    case v1::Event::kRunErased: on(event_.run_erased()); break;
    case v1::Event::kCeilingReached: head_.set_at_ceiling(true); break;
    case v1::Event::kChildStopped: on(event_.child_stopped()); break;
    case v1::Event::kRunPaused: on(event_.run_paused()); break;
    case v1::Event::kRunResumed: on(event_.run_resumed()); break;
    case v1::Event::kRunYielded: head_.set_yielded(!event_.run_yielded().over()); break;
    case v1::Event::kCancelRequested: on(event_.cancel_requested()); break;
    case v1::Event::kTransitioned: on(event_.transitioned()); break;
    case v1::Event::kWaitBegan: on(event_.wait_began()); break;
    case v1::Event::kErrorRaised: on(event_.error_raised()); break;
    case v1::Event::kTaskQueued: on(event_.task_queued()); break;
    case v1::Event::kTaskRequeued: on(event_.task_requeued()); break;
    case v1::Event::kTaskFinished: on(event_.task_finished()); break;
    case v1::Event::kAttemptStarted: on(event_.attempt_started()); break;
    case v1::Event::kAttemptAbandoned: on(event_.attempt_abandoned()); break;
    case v1::Event::kSubjectChanged: on(event_.subject_changed()); break;
    case v1::Event::kEvidenceRecorded: on(event_.evidence_recorded()); break;
    case v1::Event::kClaimFailed: on(event_.claim_failed()); break;
    case v1::Event::kFlakinessSeen:
      keep_latest(*run_.review.edit().mutable_flakiness(), event_.flakiness_seen());
      break;
    case v1::Event::kJudged: on(event_.judged()); break;
    case v1::Event::kQuestionAsked: on(event_.question_asked()); break;
    case v1::Event::kQuestionAnswered: on(event_.question_answered()); break;
    case v1::Event::kClaimWaived: on(event_.claim_waived()); break;
    case v1::Event::kContractAmended: on(event_.contract_amended()); break;
    case v1::Event::kPinChanged:
      run_.place.edit().set_pinned_us(event_.pin_changed().pinned() ? event_.time_us() : 0);
      break;
    case v1::Event::kAnswerRefused: on(event_.answer_refused()); break;
    case v1::Event::kFanBegan: on(event_.fan_began()); break;
    case v1::Event::kPlanAdopted: on(event_.plan_adopted()); break;
    case v1::Event::kChildStarted: on(event_.child_started()); break;
    case v1::Event::kSpent: on(event_.spent()); break;
    case v1::Event::kTasksWanted: on(event_.tasks_wanted()); break;
    case v1::Event::kTasksGranted: on(event_.tasks_granted()); break;
    case v1::Event::kLettersDelivered: on(event_.letters_delivered()); break;
    case v1::Event::kIdeaOffered: note_idea(event_.idea_offered().idea()); break;
    case v1::Event::kIdeaClosed: note_idea(event_.idea_closed().idea()); break;
    case v1::Event::kIdeasRequested: on(event_.ideas_requested()); break;
    case v1::Event::kIdeasReceived: on(event_.ideas_received()); break;
    case v1::Event::kIdeasSent:
      send_ideas({event_.ideas_sent().ids().begin(), event_.ideas_sent().ids().end()},
                 event_.ideas_sent().to(), event_.ideas_sent().answers_request());
      break;
    case v1::Event::kMailSent: on(event_.mail_sent()); break;
    case v1::Event::kMailArrived: on(event_.mail_arrived()); break;
    case v1::Event::kMailRead: on(event_.mail_read()); break;
    case v1::Event::kMailExpired: on(event_.mail_expired()); break;
    case v1::Event::kMailDied: on(event_.mail_died()); break;
    case v1::Event::kRequestOverdue: on(event_.request_overdue()); break;
    case v1::Event::kObligationClosed: on(event_.obligation_closed()); break;
    case v1::Event::kAgentStarted: on(event_.agent_started()); break;
    case v1::Event::kAgentStopRequested: on(event_.agent_stop_requested()); break;
    case v1::Event::kAgentEnded: on(event_.agent_ended()); break;
    case v1::Event::kPromptQueued: on(event_.prompt_queued()); break;
    case v1::Event::kPromptMoved: on(event_.prompt_moved()); break;
    case v1::Event::kWorkRecorded: on(event_.work_recorded()); break;
    case v1::Event::kReviewDrawn: on(event_.review_drawn()); break;
    case v1::Event::kReviewGiven: on(event_.review_given()); break;
    case v1::Event::kDeadLetterDropped: run_.dead.erase(event_.dead_letter_dropped().id()); break;
    case v1::Event::kAgentObserved:
      set_latest(run_.agents.edit(event_.agent_observed().agent()), event_.agent_observed());
      break;
    case v1::Event::kReviewsSet: *run_.place.edit().mutable_reviews() = event_.reviews_set(); break;
    case v1::Event::kPolicyApplied: on(event_.policy_applied()); break;
    case v1::Event::kTokenIssued: on(event_.token_issued()); break;
    case v1::Event::kTokenRevoked: on(event_.token_revoked()); break;
    case v1::Event::kWorkflowPublished: on(event_.workflow_published()); break;
    case v1::Event::kScheduleSet: on(event_.schedule_set()); break;
    case v1::Event::kScheduleFired: on(event_.schedule_fired()); break;
    case v1::Event::kWebhookCalled: on(event_.webhook_called()); break;
    case v1::Event::kScheduleRemoved:
      run_.settings.erase(team::schedule_rows + event_.schedule_removed().name());
      break;
    case v1::Event::kShareSet:
      run_.settings.edit(team::share_row).set_most_share(event_.share_set().most_share());
      break;
    case v1::Event::kEditKept:
    case v1::Event::kTeamCreated:
    case v1::Event::kMailRefused:
    case v1::Event::kSignalIgnored:
    case v1::Event::TYPE_NOT_SET: break;  // The log's reader has refused an unknown type.
  }
}

void applier::leave_receipt() {
  v1::Receipt receipt;
  receipt.set_sequence(event_.sequence());
  receipt.set_time_us(event_.time_us());
  receipt.set_request_digest(event_.request_digest());
  if (event_.has_signal_ignored()) *receipt.mutable_ignored() = event_.signal_ignored();
  if (event_.has_mail_refused()) *receipt.mutable_refused() = event_.mail_refused();
  memos_.push_back({receipt_key(event_.by(), event_.request_id()), receipt.SerializeAsString()});
}

void applier::set(const google::protobuf::RepeatedPtrField<v1::Variable>& variables) {
  for (const v1::Variable& each : variables) run_.vars.edit(each.name()) = each;
}

void applier::on(const v1::RunStarted& started) {
  run_.origin.edit() = started;
  head_.set_granted(started.lineage().tasks());
  set(started.vars());
  for (const std::string& each : started.lineage().editors()) note_editor(each);
  for (const v1::Doubt& each : started.lineage().doubts()) add_doubt(each);
  if (!started.lineage().failures_below().empty())
    *run_.review.edit().mutable_failures_below() = started.lineage().failures_below();
  v1::Subject base;
  base.set_digest(started.base());
  adopt(base);
}

void applier::on(const v1::RunEnded& ended) {
  cancel_tasks(true);
  head_.clear_paused_us();
  v1::PlaceRow& place = run_.place.edit();
  place.clear_wait();
  *place.mutable_end() = ended;
  place.set_ended_us(event_.time_us());
  place.clear_questions();
  send_all_ideas();
  report_work(ended);
  if (run_.is_child()) report_end(ended);
  // A blocked child is its parent's to deal with.
  const bool is_stuck = ended.outcome() == v1::OUTCOME_BLOCKED && !run_.is_child();
  if (!is_stuck && ended.outcome() != v1::OUTCOME_ESCALATED) return;
  v1::Question& notice = *place.add_questions();
  notice.set_id(question_id(head_.id(), event_.sequence()));
  notice.set_kind(v1::Question::KIND_NOTICE);
  notice.set_run(head_.id());
  notice.set_workflow(run_.origin->workflow());
  notice.set_state(run_.at());
  notice.set_visit(run_.visit());
  notice.set_subject(place.subject().digest());
  notice.set_summary(cat(word(ended.outcome()), ": ", ended.reason()));
  notice.add_options()->set_name("dismiss");
  notice.set_asked_us(event_.time_us());
}

void applier::on(const v1::RunErased& erased) {
  run_.place.edit().set_erased(true);
  v1::Event noted;
  noted.set_time_us(event_.time_us());
  noted.mutable_run_erased()->set_with_descendants(erased.with_descendants());
  memos_.push_back({std::string(reference_memos), noted.SerializeAsString()});
}

void applier::on(const v1::RunPaused& /*paused*/) {
  if (head_.paused_us() == 0) head_.set_paused_us(event_.time_us());
  steer_children(v1::Letter::STEER_PAUSE);
}

void applier::on(const v1::RunResumed& /*resumed*/) {
  steer_children(v1::Letter::STEER_RESUME);
  if (head_.paused_us() == 0) return;
  const time_us paused_for = event_.time_us() - head_.paused_us();
  head_.clear_paused_us();
  const auto put_off = [&](auto& timed) {
    if (timed.deadline_us() != 0) timed.set_deadline_us(timed.deadline_us() + paused_for);
  };
  std::ranges::for_each(*run_.place.edit().mutable_path(), put_off);
  std::ranges::for_each(*run_.place.edit().mutable_questions(), put_off);
  const table<v1::TaskRow> before = run_.tasks;
  for (const auto& task : before) {
    if (awaits_child(*task)) put_off(*run_.tasks.edit(task->name()).mutable_child());
  }
}

void applier::on(const v1::CancelRequested& cancel) {
  if (!run_.place->has_cancel()) *run_.place.edit().mutable_cancel() = cancel;
  cancel_tasks(false);
  steer_children(v1::Letter::STEER_CANCEL);
  run_.place.edit().clear_questions();
}

void applier::on(const v1::Transitioned& move) {
  cancel_tasks(true);
  set(move.set());
  head_.clear_yielded();
  v1::PlaceRow& place = run_.place.edit();
  place.clear_wait();
  place.clear_questions();
  *place.mutable_event_data() = move.data();
  if (move.has_brief() || place.has_brief()) *place.mutable_brief() = move.brief();
  const v1::Actor& by = event_.by();
  place.set_effects_allowed(move.approves() && by.kind() == v1::Actor::KIND_USER);
  if (move.approves() && !by.role().empty() &&
      std::ranges::count(place.approvals(), by.role()) == 0)
    place.add_approvals(by.role());
  if (auto& approvals = *place.mutable_approvals(); move.withdraws())
    approvals.erase(std::ranges::remove(approvals, by.role()).begin(), approvals.end());
  *place.mutable_taken() = move.taken();
  for (const v1::Idea& idea : move.taken()) note_idea(idea);
  if (!move.question().empty() && by.kind() != v1::Actor::KIND_ENGINE) {
    v1::ReviewRow::Decision made;
    made.set_state(move.from());
    made.set_role(by.role());
    made.set_event(move.event());
    made.set_reason(clip(move.reason(), 500));
    made.set_brief(clip(move.brief().text(), 500));
    keep_latest(*run_.review.edit().mutable_decisions(), made);
  }
  if (!move.entered().empty()) enter(move);
}

void applier::enter(const v1::Transitioned& move) {
  v1::PlaceRow& place = run_.place.edit();
  if (!move.from().empty()) head_.set_transitions(head_.transitions() + 1);
  if (move.from() != move.to()) place.set_previous(move.from());
  auto& path = *place.mutable_path();
  while (path.size() > static_cast<int>(move.kept())) path.RemoveLast();
  for (auto& entry : path) {
    if (entry.state() == move.timed_out()) entry.clear_deadline_us();
    if (entry.state() != move.overspent()) continue;
    entry.clear_usd_ceiling();
    entry.clear_token_ceiling();
  }
  for (const auto& entry : move.entered()) {
    *path.Add() = entry;
    v1::VisitsRow& visits = run_.visits.edit(entry.state());
    visits.set_count(visits.count() + 1);
  }
}

void applier::on(const v1::WaitBegan& wait) {
  cancel_tasks(true);
  head_.clear_yielded();
  *run_.place.edit().mutable_wait() = wait;
  run_.place.edit().clear_deciding();
}

void applier::on(const v1::ErrorRaised& raised) {
  v1::Judgment& latest = *run_.review.edit().mutable_judgment();
  latest.Clear();
  *latest.add_findings() = raised.finding();
  latest.set_feedback(raised.feedback());
}

void applier::on(const v1::QuestionAsked& asked) {
  withdraw(&v1::Question::id, asked.question().id());
  *run_.place.edit().add_questions() = asked.question();
}

void applier::on(const v1::AnswerRefused& refused) {
  v1::PlaceRow::Deciding& deciding = *run_.place.edit().mutable_deciding();
  deciding.set_step(v1::PlaceRow::Deciding::STEP_TO_ASK);
  keep_latest(*deciding.mutable_refusals(), refused);
  if (!refused.excused()) deciding.set_strikes(deciding.strikes() + 1);
}

void evolve(state& run, const v1::Event& event, std::vector<memo>& memos) {
  applier(run, event, memos).apply();
}

}  // namespace stet::run
