#include "core/run/applier.hpp"
#include "core/workflow/model.hpp"

namespace stet::run {

v1::TaskRow& applier::row_for(const std::string& task, std::uint32_t visit) {
  if (const auto index = workflow::index_in(task)) {
    v1::Fan& fan = *run_.tasks.edit(std::string(workflow::task_name_in(task))).mutable_fan();
    fan.set_begun(std::max(fan.begun(), *index + 1));
  }
  v1::TaskRow& row = run_.tasks.edit(task);
  if (row.visit() == visit && row.status() != v1::TASK_STATUS_UNSPECIFIED) return row;
  head_.clear_yielded();
  v1::TaskRow fresh;
  fresh.set_name(task);
  fresh.set_visit(visit);
  fresh.set_in_doubt(row.in_doubt());
  if (row.has_result()) fresh.mutable_result()->Swap(row.mutable_result());
  if (row.has_plan()) fresh.mutable_plan()->Swap(row.mutable_plan());
  row.Swap(&fresh);
  return row;
}

void applier::requeue(v1::TaskRow& row) const {
  row.set_status(v1::TASK_STATUS_QUEUED);
  row.set_queued_us(event_.time_us());
}

void applier::on(const v1::TaskQueued& queued) {
  v1::TaskRow& row = row_for(queued.task(), queued.visit());
  // One that is only held again has been counted.
  if (!is_unfinished(row)) {
    head_.set_tasks(head_.tasks() + 1);
    row.clear_retries_spent();
    row.clear_abandoned();
  }
  if (queued.task() == run_.place->wait().decision())
    run_.place.edit().mutable_deciding()->set_step(v1::PlaceRow::Deciding::STEP_ASKED);
  *row.mutable_queued() = queued;
  requeue(row);
  if (queued.held()) row.set_status(v1::TASK_STATUS_HELD);
  if (queued.held() && queued.unrepeatable())
    take_over_doubt(std::string(workflow::task_name_in(queued.task())));
}

void applier::on(const v1::TaskRequeued& requeued) {
  v1::TaskRow& row = run_.tasks.edit(requeued.task());
  row.clear_in_doubt();
  requeue(row);
}

void applier::on(const v1::AttemptStarted& started) {
  v1::TaskRow& row = run_.tasks.edit(started.task());
  row.set_in_doubt(row.queued().unrepeatable());
  row.set_status(v1::TASK_STATUS_RUNNING);
  *row.mutable_attempt() = started;
  row.set_claim_request(event_.request_id());
  row.set_started_us(event_.time_us());
}

void applier::on(const v1::AttemptAbandoned& abandoned) {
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

void applier::on(const v1::TaskFinished& finished) {
  v1::TaskRow& row = row_for(finished.task(), finished.visit());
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
  if (is_over && row.has_fan()) drop_doubts_settled_by(finished.task());
  if (awaits_child(row)) part_with_child(row, finished);
  if (finished.status() == v1::TASK_STATUS_SUCCEEDED && !finished.unchanged() &&
      row.attempt().performer().claims())
    note_claim(row.attempt().performer());
  // An earlier visit's plan is no part of this result.
  if (row.has_plan() && row.status() != v1::TASK_STATUS_JOINING) forget_plan(row);
  row.set_status(finished.status());
  row.set_finished_us(event_.time_us());
  if (!finished.of_pairing()) *row.mutable_result() = finished;
  if (row.has_queued()) row.mutable_queued()->clear_work();
  withdraw(&v1::Question::task, finished.task());
  if (run_.cancelling() && finished.end().ending() == v1::ENDING_LOST) {
    run_.place.edit().add_unconfirmed(finished.task());
  }
  if (finished.has_session())
    *run_.sessions.edit(row.queued().role()).mutable_session() = finished.session();
  if (row.has_child()) row.mutable_result()->mutable_child()->set_run(row.child().run());
  if (row.has_fan()) {
    *row.mutable_result()->mutable_fan() = row.fan();
    if (!run_.cancelling()) cancel_tasks(true, finished.task() + "[");
  }
  if (const auto index = workflow::index_in(finished.task())) fold_into_fan(row, *index);
}

void applier::on(const v1::FanBegan& began) {
  v1::TaskRow& row = row_for(began.task(), began.visit());
  row.set_status(v1::TASK_STATUS_JOINING);
  row.set_started_us(event_.time_us());
  row.clear_finished_us();
  row.clear_first_failure();
  row.clear_artifacts_subject();
  // Only an element in doubt outlives its fan. The list may have changed, so any could be that one.
  const table<v1::TaskRow> before = run_.tasks;
  for (const auto& element : before.starting_with(began.task() + "[")) {
    row.set_in_doubt(true);
    run_.tasks.erase(element->name());
  }
  *row.mutable_fan() = began.fan();
  memos_.push_back({list_key(began.fan()), began.list().SerializeAsString()});
}

void applier::on(const v1::PlanAdopted& adopted) {
  v1::TaskRow& row = run_.tasks.edit(adopted.result().task());
  forget_plan(row);
  for (const std::string& name : adopted.tasks()) run_.tasks.erase(name);
  row.set_status(v1::TASK_STATUS_JOINING);
  *row.mutable_plan() = adopted;
}

void applier::forget_plan(v1::TaskRow& planner) {
  for (const std::string& name : planner.plan().tasks()) run_.tasks.erase(name);
  planner.mutable_plan()->clear_tasks();
}

/// An element that has finished is a count in its task's row, and a memo.
void applier::fold_into_fan(const v1::TaskRow& element, std::uint64_t index) {
  v1::TaskFinished result = element.result();
  if (!element.in_doubt()) run_.tasks.erase(result.task());
  if (result.status() == v1::TASK_STATUS_CANCELLED) return;
  v1::TaskRow& whole = run_.tasks.edit(std::string(workflow::task_name_in(result.task())));
  v1::Fan& fan = *whole.mutable_fan();
  if (result.status() == v1::TASK_STATUS_SUCCEEDED) fan.set_succeeded(fan.succeeded() + 1);
  if (result.status() == v1::TASK_STATUS_SKIPPED) fan.set_skipped(fan.skipped() + 1);
  if (result.status() == v1::TASK_STATUS_FAILED) fan.set_failed(fan.failed() + 1);
  whole.set_artifacts_subject(
      common_subject(whole.artifacts_subject(), result.artifacts_subject()));
  if (result.has_end()) result.mutable_end()->clear_transcript();
  if (result.status() == v1::TASK_STATUS_FAILED &&
      (!whole.has_first_failure() || (result.fatal() && !whole.first_failure().fatal())))
    *whole.mutable_first_failure() = result;
  result.clear_tail();
  memos_.push_back({element_key(fan, index), result.SerializeAsString()});
}

void applier::cancel_tasks(bool even_busy, const std::string& prefix) {
  std::vector<v1::TaskFinished> cancelled;
  for (const auto& task : run_.tasks.starting_with(prefix)) {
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
    if (is_unfinished(run_.tasks[result.task()])) on(result);
  }
}

}  // namespace stet::run
