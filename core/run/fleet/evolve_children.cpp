// What a parent and its children tell each other, by letters.
#include "core/run/evolution.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"
#include "core/value/spend.hpp"

namespace stet::run {
namespace {

v1::Letter& write_to_parent(const evolution& step) {
  return stream::write_letter(step, step.state.origin->lineage().parent(),
                              step.state.origin->lineage().task());
}

}  // namespace

void steer_children(const evolution& step, v1::Letter::Steer order) {
  for (const auto& task : step.state.tasks) {
    if (awaits_child(*task)) stream::write_letter(step, task->child().run()).set_steer(order);
  }
}

void apply_child_started(const evolution& step, const v1::ChildStarted& started) {
  v1::TaskRow& row = row_for(step, started.task(), started.visit());
  row.set_status(v1::TASK_STATUS_JOINING);
  row.set_started_us(step.event.time_us());
  v1::TaskRow::Child& child = *row.mutable_child() = {};
  child.set_run(started.run());
  child.set_call(started.call());
  child.set_granted(started.lineage().tasks());
  child.set_deadline_us(started.deadline_us());
  step.head().set_tasks(step.head().tasks() + 1 + child.granted());
  if (started.has_effects()) {
    v1::ReviewRow::Unstopped& noted = *step.state.review.edit().add_unstopped();
    noted.set_run(started.run());
    noted.set_task(started.task());
    noted.set_visit(started.visit());
  }

  const v1::RunStarted& origin = *step.state.origin;
  v1::Letter::Start& start = *stream::write_letter(step, started.run()).mutable_start();
  *start.mutable_child() = started;
  start.set_definition(origin.definition());
  // The child would take an edit of protected files for its honest base.
  const v1::Subject& subject = step.state.place->subject();
  start.set_subject(subject.mended().empty() ? subject.digest() : subject.mended());
  if (origin.has_source()) *start.mutable_source() = origin.source();
  start.set_own_worker(origin.own_worker());
  start.set_tended(origin.tended());
  *start.mutable_offers() = origin.offers();
  *start.mutable_labels() = origin.labels();
  if (!origin.has_terms()) return;
  *start.mutable_terms() = origin.terms();
  start.mutable_terms()->clear_ceiling();
}

/// A child that has reported gives back the tasks that it did not have. Any other is to stop.
void detach_child(const evolution& step, const v1::TaskRow& row, const v1::TaskFinished& finished) {
  if (finished.child().subject().empty()) {
    stream::write_letter(step, row.child().run()).set_steer(v1::Letter::STEER_CANCEL);
    return;
  }
  const std::uint64_t granted = row.child().granted();
  step.head().set_tasks(step.head().tasks() -
                        (granted - std::min(granted, finished.child_tasks())));
  const v1::ChildWork& work = finished.child();
  for (const std::string& each : work.editors()) note_author(step, each);
  step.entries.push_back({child_key(work.subject(), work.base()), work.SerializeAsString()});
  if (work.subject() != work.base())
    step.entries.push_back({child_key(work.subject(), ""), work.SerializeAsString()});
  if (work.failures().empty()) return;
  step.entries.push_back({call_key(row.child().call()), work.SerializeAsString()});
  for (v1::Failure each : work.failures()) {
    each.add_calls(row.child().call());
    keep_latest(*step.state.review.edit().mutable_failures_below(), each);
  }
}

void report_end(const evolution& step, const v1::RunEnded& ended) {
  v1::Letter::Report& report = *write_to_parent(step).mutable_report();
  *report.mutable_end() = ended;
  *report.mutable_work() = work_of(step.state);
  report.set_tasks(step.head().tasks());
  *report.mutable_stopped() = stop_of(step.state);
}

void apply_spent(const evolution& step, const v1::Spent& spent) {
  add_to(*step.head().mutable_spent(), spent.spend());
  note_spending(step, spent);
  note_in_accounts(step, spent);
  if (step.state.is_child()) *write_to_parent(step).mutable_spent() = spent.spend();
}

void apply_tasks_wanted(const evolution& step, const v1::TasksWanted& wanted) {
  if (wanted.task().empty()) {
    step.head().set_wanted(wanted.total());
    write_to_parent(step).set_tasks_wanted(wanted.total());
  } else {
    step.state.tasks.edit(wanted.task()).mutable_child()->set_wanted(wanted.total());
  }
}

void apply_tasks_granted(const evolution& step, const v1::TasksGranted& granted) {
  if (granted.task().empty()) {
    step.head().set_granted(granted.total());
    return;
  }
  v1::TaskRow::Child& child = *step.state.tasks.edit(granted.task()).mutable_child();
  step.head().set_tasks(step.head().tasks() + (granted.total() - child.granted()));
  child.set_granted(granted.total());
  stream::write_letter(step, child.run()).set_tasks_granted(granted.total());
}

void apply_ceiling_reached(const evolution& step, const v1::CeilingReached& /*reached*/) {
  step.head().set_at_ceiling(true);
}

}  // namespace stet::run
