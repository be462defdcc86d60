#include "core/run/evolve.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/words.hpp"

namespace stet::run {
namespace {

template <class Item>
void keep_latest(google::protobuf::RepeatedPtrField<Item>& list, const Item& item) {
  constexpr int most = 20;
  *list.Add() = item;
  if (list.size() > most) list.DeleteSubrange(0, 1);
}

class applier {
 public:
  applier(state& run, const v1::Event& event, std::vector<memo>& memos)
      : run_(run), event_(event), memos_(memos), head_(run.head.edit()) {}

  void apply() {
    head_.set_sequence(event_.sequence());
    head_.set_updated_us(event_.time_us());
    apply_type();
    // A claim is repeated from its lease instead, for as long as that lasts.
    if (!event_.request_id().empty() && !event_.has_attempt_started()) leave_receipt();
  }

 private:
  void apply_type() {
    switch (event_.type_case()) {
      case v1::Event::kRunStarted: on(event_.run_started()); break;
      case v1::Event::kRunEnded: on(event_.run_ended()); break;
      case v1::Event::kRunPaused: on(event_.run_paused()); break;
      case v1::Event::kRunResumed: on(event_.run_resumed()); break;
      case v1::Event::kRunYielded: head_.set_yielded(true); break;
      case v1::Event::kCancelRequested: on(event_.cancel_requested()); break;
      case v1::Event::kTransitioned: on(event_.transitioned()); break;
      case v1::Event::kWaitBegan: on(event_.wait_began()); break;
      case v1::Event::kErrorRaised: on(event_.error_raised()); break;
      case v1::Event::kTaskQueued: on(event_.task_queued()); break;
      case v1::Event::kTaskRequeued: on(event_.task_requeued()); break;
      case v1::Event::kTaskFinished: on(event_.task_finished()); break;
      case v1::Event::kAttemptStarted: on(event_.attempt_started()); break;
      case v1::Event::kAttemptAbandoned: on(event_.attempt_abandoned()); break;
      case v1::Event::kSubjectChanged: adopt(event_.subject_changed().subject()); break;
      case v1::Event::kEvidenceRecorded: on(event_.evidence_recorded()); break;
      case v1::Event::kClaimFailed: on(event_.claim_failed()); break;
      case v1::Event::kFlakinessSeen:
        keep_latest(*run_.review.edit().mutable_flakiness(), event_.flakiness_seen());
        break;
      case v1::Event::kJudged: on(event_.judged()); break;
      case v1::Event::kQuestionAsked: on(event_.question_asked()); break;
      case v1::Event::kQuestionAnswered:
        withdraw(&v1::Question::id, event_.question_answered().question());
        break;
      case v1::Event::kClaimWaived: on(event_.claim_waived()); break;
      case v1::Event::kContractAmended: on(event_.contract_amended()); break;
      case v1::Event::kPinChanged:
        run_.place.edit().set_pinned_us(event_.pin_changed().pinned() ? event_.time_us() : 0);
        break;
      case v1::Event::kSignalIgnored:
      case v1::Event::TYPE_NOT_SET: break;  // The log's reader has refused an unknown type.
    }
  }

  void leave_receipt() {
    v1::Receipt receipt;
    receipt.set_sequence(event_.sequence());
    if (event_.has_signal_ignored()) *receipt.mutable_ignored() = event_.signal_ignored();
    memos_.push_back({receipt_key(event_.by(), event_.request_id()), receipt.SerializeAsString()});
  }

  void adopt(const v1::Subject& subject) {
    *run_.place.edit().mutable_subject() = subject;
    end_approvals();
    memos_.push_back({subject_key(subject.digest()), subject.SerializeAsString()});
  }

  void end_approvals() {
    run_.place.edit().clear_approvals();
    run_.place.edit().clear_effects_allowed();
  }

  /// Takes the questions whose `field` is `wanted` out of the inbox.
  template <class Field, class Wanted>
  void withdraw(Field field, const Wanted& wanted) {
    if (run_.place->questions().empty()) return;
    auto& open = *run_.place.edit().mutable_questions();
    open.erase(std::ranges::remove(open, wanted, field).begin(), open.end());
  }

  void set(const google::protobuf::RepeatedPtrField<v1::Variable>& variables) {
    for (const v1::Variable& each : variables) run_.vars.edit(each.name()) = each;
  }

  void on(const v1::RunStarted& started) {
    run_.origin.edit() = started;
    head_.set_team(event_.team());
    head_.set_id(std::string(run_of(event_.stream())));
    head_.set_started_us(event_.time_us());
    set(started.vars());
    v1::Subject base;
    base.set_digest(started.base());
    adopt(base);
  }

  void on(const v1::RunEnded& ended) {
    cancel_tasks(true);
    head_.clear_paused_us();
    v1::PlaceRow& place = run_.place.edit();
    place.clear_wait();
    *place.mutable_end() = ended;
    place.clear_questions();
    if (ended.outcome() != v1::OUTCOME_BLOCKED && ended.outcome() != v1::OUTCOME_ESCALATED) return;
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

  void on(const v1::RunPaused& /*paused*/) {
    if (head_.paused_us() == 0) head_.set_paused_us(event_.time_us());
  }

  void on(const v1::RunResumed& /*resumed*/) {
    if (head_.paused_us() == 0) return;
    const time_us paused_for = event_.time_us() - head_.paused_us();
    head_.clear_paused_us();
    const auto put_off = [&](auto& timed) {
      if (timed.deadline_us() != 0) timed.set_deadline_us(timed.deadline_us() + paused_for);
    };
    std::ranges::for_each(*run_.place.edit().mutable_path(), put_off);
    std::ranges::for_each(*run_.place.edit().mutable_questions(), put_off);
  }

  void on(const v1::CancelRequested& cancel) {
    if (!run_.place->has_cancel()) *run_.place.edit().mutable_cancel() = cancel;
    cancel_tasks(false);
    run_.place.edit().clear_questions();
  }

  void on(const v1::Transitioned& move) {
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
    if (move.entered().empty()) return;

    if (!move.from().empty()) head_.set_transitions(head_.transitions() + 1);
    if (move.from() != move.to()) place.set_previous(move.from());
    auto& path = *place.mutable_path();
    while (path.size() > static_cast<int>(move.kept())) path.RemoveLast();
    for (auto& entry : path) {
      if (entry.state() == move.timed_out()) entry.clear_deadline_us();
    }
    for (const auto& entry : move.entered()) {
      *path.Add() = entry;
      v1::VisitsRow& visits = run_.visits.edit(entry.state());
      visits.set_count(visits.count() + 1);
    }
  }

  void on(const v1::WaitBegan& wait) {
    cancel_tasks(true);
    head_.clear_yielded();
    *run_.place.edit().mutable_wait() = wait;
  }

  void on(const v1::ErrorRaised& raised) {
    v1::Judgment& latest = *run_.review.edit().mutable_judgment();
    latest.Clear();
    *latest.add_findings() = raised.finding();
    latest.set_feedback(raised.feedback());
  }

  /// The task's row for this visit. Only its latest result outlives a visit.
  v1::TaskRow& row_for(const std::string& task, std::uint32_t visit) {
    v1::TaskRow& row = run_.tasks.edit(task);
    if (row.visit() == visit && row.status() != v1::TASK_STATUS_UNSPECIFIED) return row;
    head_.clear_yielded();
    v1::TaskRow fresh;
    fresh.set_name(task);
    fresh.set_visit(visit);
    fresh.set_in_doubt(row.in_doubt());
    if (row.has_result()) fresh.mutable_result()->Swap(row.mutable_result());
    row.Swap(&fresh);
    return row;
  }

  void requeue(v1::TaskRow& row) const {
    row.set_status(v1::TASK_STATUS_QUEUED);
    row.set_queued_us(event_.time_us());
  }

  void on(const v1::TaskQueued& queued) {
    v1::TaskRow& row = row_for(queued.task(), queued.visit());
    *row.mutable_queued() = queued;
    requeue(row);
    if (queued.held()) row.set_status(v1::TASK_STATUS_HELD);
    head_.set_tasks(head_.tasks() + 1);
  }

  void on(const v1::TaskRequeued& requeued) {
    v1::TaskRow& row = run_.tasks.edit(requeued.task());
    row.clear_in_doubt();
    requeue(row);
  }

  void on(const v1::AttemptStarted& started) {
    v1::TaskRow& row = run_.tasks.edit(started.task());
    row.set_in_doubt(row.queued().unrepeatable());
    row.set_status(v1::TASK_STATUS_RUNNING);
    *row.mutable_attempt() = started;
    row.set_claim_request(event_.request_id());
    row.set_started_us(event_.time_us());
  }

  void on(const v1::AttemptAbandoned& abandoned) {
    v1::TaskRow& row = run_.tasks.edit(abandoned.task());
    *row.mutable_abandoned() = abandoned;
    row.set_in_doubt(abandoned.held());
    if (abandoned.end().ending() != v1::ENDING_INTERRUPTED) {
      row.set_retries_spent(row.retries_spent() + 1);
    }
    requeue(row);
    if (abandoned.retry_us() != 0) row.set_status(v1::TASK_STATUS_RETRYING);
    if (abandoned.held()) row.set_status(v1::TASK_STATUS_HELD);
  }

  void on(const v1::TaskFinished& finished) {
    v1::TaskRow& row = row_for(finished.task(), finished.visit());
    // Its own exit tells what became of an attempt, or else a person does.
    const bool is_answered =
        row.status() == v1::TASK_STATUS_HELD && finished.status() != v1::TASK_STATUS_CANCELLED;
    const bool is_cut_off = !finished.has_end() || finished.end().ending() == v1::ENDING_TIMED_OUT;
    if (is_answered || !is_cut_off) row.clear_in_doubt();
    row.set_status(finished.status());
    row.set_finished_us(event_.time_us());
    *row.mutable_result() = finished;
    if (row.has_queued()) row.mutable_queued()->clear_work();
    withdraw(&v1::Question::task, finished.task());
    if (run_.cancelling() && finished.end().ending() == v1::ENDING_LOST) {
      run_.place.edit().add_unconfirmed(finished.task());
    }
  }

  void cancel_tasks(bool even_running) {
    std::vector<v1::TaskFinished> cancelled;
    for (const auto& task : run_.tasks) {
      const bool spared = !even_running && task->status() == v1::TASK_STATUS_RUNNING;
      if (spared || !is_unfinished(*task)) continue;
      v1::TaskFinished& result = cancelled.emplace_back();
      result.set_task(task->name());
      result.set_visit(task->visit());
      result.set_status(v1::TASK_STATUS_CANCELLED);
    }
    for (const v1::TaskFinished& result : cancelled) on(result);
  }

  void on(const v1::EvidenceRecorded& recorded) {
    const v1::Evidence& made = recorded.evidence();
    v1::EvidenceRow& row = (made.visit() == 0 ? run_.references : run_.evidence).edit(made.name());
    row.set_retried(row.evidence().subject() == made.subject() &&
                    (row.retried() || !row.evidence().findings().empty()));
    row.clear_outdated();
    row.set_sequence(event_.sequence());
    *row.mutable_evidence() = made;
  }

  void on(const v1::ClaimFailed& failed) {
    v1::Failure failure = failed.failure();
    memos_.push_back(
        {failure_key(run_, failure.subject(), failure.claim()), failure.SerializeAsString()});
    failure.clear_detail();
    keep_latest(*run_.review.edit().mutable_failures(), failure);
  }

  void on(const v1::Judged& judged) {
    *run_.review.edit().mutable_judgment() = judged.judgment();
    for (const v1::JudgedClaim& claim : judged.judgment().claims()) {
      if (claim.at().empty() || claim.at() != run_.at()) continue;
      v1::ClaimRow& row = run_.claims.edit(claim.name());
      *row.mutable_judged() = claim;
      row.set_visit(run_.visit());
    }
  }

  void on(const v1::QuestionAsked& asked) {
    withdraw(&v1::Question::id, asked.question().id());
    *run_.place.edit().add_questions() = asked.question();
  }

  void on(const v1::ClaimWaived& waived) {
    *run_.claims.edit(waived.waiver().claim()).mutable_waiver() = waived.waiver();
    run_.place.edit().clear_wait();
    end_approvals();
  }

  void on(const v1::ContractAmended& amended) {
    *run_.place.edit().mutable_amendment() = amended;
    run_.place.edit().clear_wait();
    withdraw(&v1::Question::kind, v1::Question::KIND_DECISION);
    adopt(amended.subject());
    run_.review.edit().clear_judgment();
    for (const std::string& name : amended.claims()) {
      v1::ClaimRow& row = run_.claims.edit(name);
      row.clear_waiver();
      row.clear_judged();
      row.set_amended(event_.sequence());
    }
    for (const std::string& name : amended.evidence()) {
      if (run_.evidence.find(name) != nullptr) run_.evidence.edit(name).set_outdated(true);
    }
  }

  state& run_;
  const v1::Event& event_;
  std::vector<memo>& memos_;
  v1::HeadRow& head_;
};

}  // namespace

void evolve(state& run, const v1::Event& event, std::vector<memo>& memos) {
  applier(run, event, memos).apply();
}

}  // namespace stet::run
