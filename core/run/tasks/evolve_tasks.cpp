#include "core/run/evolution.hpp"

namespace stet::run {
namespace {

void requeue(const evolution& step, v1::TaskRow& row) {
  row.set_status(v1::TASK_STATUS_QUEUED);
  row.set_queued_us(step.event.time_us());
}

}  // namespace

v1::TaskRow& row_for(const evolution& step, const std::string& task, std::uint32_t visit) {
  if (const auto index = workflow::index_in(task)) {
    v1::Fan& fan = *step.state.tasks.edit(std::string(workflow::task_name_in(task))).mutable_fan();
    fan.set_begun(std::max(fan.begun(), *index + 1));
  }
  v1::TaskRow& row = step.state.tasks.edit(task);
  if (row.visit() == visit && row.status() != v1::TASK_STATUS_UNSPECIFIED) return row;
  step.head().clear_yielded();
  v1::TaskRow fresh;
  fresh.set_name(task);
  fresh.set_visit(visit);
  fresh.set_in_doubt(row.in_doubt());
  if (row.has_result()) fresh.mutable_result()->Swap(row.mutable_result());
  if (row.has_plan()) fresh.mutable_plan()->Swap(row.mutable_plan());
  row.Swap(&fresh);
  return row;
}

void apply_task_queued(const evolution& step, const v1::TaskQueued& queued) {
  v1::TaskRow& row = row_for(step, queued.task(), queued.visit());
  // One that is only held again has been counted.
  if (!is_unfinished(row)) {
    step.head().set_tasks(step.head().tasks() + 1);
    row.clear_retries_spent();
    row.clear_abandoned();
  }
  if (queued.task() == step.state.place->wait().decision())
    step.state.place.edit().mutable_deciding()->set_step(v1::PlaceRow::Deciding::STEP_ASKED);
  *row.mutable_queued() = queued;
  requeue(step, row);
  if (queued.held()) row.set_status(v1::TASK_STATUS_HELD);
  if (queued.held() && queued.unrepeatable())
    take_over_doubt(step, std::string(workflow::task_name_in(queued.task())));
}

void apply_task_requeued(const evolution& step, const v1::TaskRequeued& requeued) {
  v1::TaskRow& row = step.state.tasks.edit(requeued.task());
  row.clear_in_doubt();
  requeue(step, row);
}

void apply_attempt_started(const evolution& step, const v1::AttemptStarted& started) {
  v1::TaskRow& row = step.state.tasks.edit(started.task());
  row.set_in_doubt(row.queued().unrepeatable());
  row.set_status(v1::TASK_STATUS_RUNNING);
  *row.mutable_attempt() = started;
  row.set_claim_request(step.event.request_id());
  row.set_started_us(step.event.time_us());
}

void apply_attempt_abandoned(const evolution& step, const v1::AttemptAbandoned& abandoned) {
  v1::TaskRow& row = step.state.tasks.edit(abandoned.task());
  *row.mutable_abandoned() = abandoned;
  row.set_in_doubt(abandoned.held());
  if (abandoned.end().ending() != v1::ENDING_INTERRUPTED) {
    row.set_retries_spent(row.retries_spent() + 1);
  }
  requeue(step, row);
  if (abandoned.retry_us() != 0) row.set_status(v1::TASK_STATUS_RETRYING);
  if (abandoned.held()) row.set_status(v1::TASK_STATUS_HELD);
}

void apply_task_finished(const evolution& step, const v1::TaskFinished& finished) {
  v1::TaskRow& row = row_for(step, finished.task(), finished.visit());
  // Its own exit tells what became of an attempt, or else a person does.
  const bool is_answered =
      row.status() == v1::TASK_STATUS_HELD && finished.status() != v1::TASK_STATUS_CANCELLED;
  const v1::Ending ending = finished.end().ending();
  const bool is_cut_off =
      !finished.has_end() || ending == v1::ENDING_TIMED_OUT ||
      (finished.status() == v1::TASK_STATUS_CANCELLED && ending != v1::ENDING_EXITED);
  const bool is_over =
      row.has_fan() ? finished.status() == v1::TASK_STATUS_SUCCEEDED : is_answered || !is_cut_off;
  if (is_over) row.clear_in_doubt();
  if (is_over && row.has_fan()) drop_doubts_settled_by(step, finished.task());
  if (awaits_child(row)) detach_child(step, row, finished);
  if (finished.status() == v1::TASK_STATUS_SUCCEEDED && !finished.unchanged() &&
      row.attempt().performer().claims())
    note_claim(step, row.attempt().performer());
  // An earlier visit's plan is no part of this result.
  if (row.has_plan() && row.status() != v1::TASK_STATUS_JOINING) forget_plan(step, row);
  row.set_status(finished.status());
  row.set_finished_us(step.event.time_us());
  if (!finished.of_pairing()) *row.mutable_result() = finished;
  if (row.has_queued()) row.mutable_queued()->clear_work();
  withdraw_questions(step, &v1::Question::task, finished.task());
  if (step.state.cancelling() && finished.end().ending() == v1::ENDING_LOST) {
    step.state.place.edit().add_unconfirmed(finished.task());
  }
  if (finished.has_session())
    *step.state.sessions.edit(row.queued().role()).mutable_session() = finished.session();
  if (row.has_child()) row.mutable_result()->mutable_child()->set_run(row.child().run());
  if (row.has_fan()) {
    *row.mutable_result()->mutable_fan() = row.fan();
    if (!step.state.cancelling()) cancel_tasks(step, true, finished.task() + "[");
  }
  if (const auto index = workflow::index_in(finished.task())) fold_element(step, row, *index);
}

void cancel_tasks(const evolution& step, bool even_busy, const std::string& prefix) {
  std::vector<v1::TaskFinished> cancelled;
  for (const auto& task : step.state.tasks.starting_with(prefix)) {
    const bool spared =
        !even_busy && (task->status() == v1::TASK_STATUS_RUNNING || awaits_child(*task));
    if (spared || !is_unfinished(*task)) continue;
    v1::TaskFinished& result = cancelled.emplace_back();
    result.set_task(task->name());
    result.set_visit(task->visit());
    result.set_status(v1::TASK_STATUS_CANCELLED);
  }
  for (const v1::TaskFinished& result : cancelled) {
    // An element may have gone with its task.
    if (is_unfinished(step.state.tasks[result.task()])) apply_task_finished(step, result);
  }
}

// The log has it, for `stet diff`.
void apply_edit_kept(const evolution& /*step*/, const v1::EditKept& /*kept*/) {}

}  // namespace stet::run
