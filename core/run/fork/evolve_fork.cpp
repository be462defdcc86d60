// A fork begins with a copy of its source's events, and so with the very state that that had.

#include "core/run/evolution.hpp"
#include "core/run/tasks/effects_in_doubt.hpp"

namespace stet::run {
namespace {

/// The scheduler begins a cancelled task anew. Its latest result stays.
void reset_task(const evolution& step, const std::string& task) {
  v1::TaskRow& row = step.state.tasks.edit(task);
  if (is_unfinished(row) && !row.has_fan())
    step.head().set_tasks(step.head().tasks() -
                          std::min(step.head().tasks(), 1 + row.child().granted()));
  row.set_status(v1::TASK_STATUS_CANCELLED);
  row.clear_child();
  row.clear_fan();
}

}  // namespace

void apply_run_forked(const evolution& step, const v1::RunForked& forked) {
  const bool is_amended = step.state.place->has_amendment() ||
                          step.state.contract() != forked.origin().contract() ||
                          !forked.claims().empty();
  // The fork of a child is none, and no longer knows its workflow by a path.
  for (const v1::Doubt& each : std::exchange(*step.state.review.edit().mutable_doubts(), {})) {
    add_doubt(step,
              make_doubt(each.file() == step.state.origin->lineage().file() ? "" : each.file(),
                         each.task()));
  }
  for (const v1::Doubt& each : forked.doubts()) add_doubt(step, each);
  step.state.review.edit().clear_unstopped();
  step.head().clear_at_ceiling();
  step.state.origin.edit() = forked.origin();
  set_variables(step, forked.origin().vars());
  step.head().set_started_us(step.event.time_us());
  step.head().clear_paused_us();
  step.head().clear_yielded();
  step.head().clear_granted();
  step.head().clear_wanted();
  step.state.ideas = {};
  step.state.tracks = {};
  adopt_subject(step, forked.subject());
  forget_amended(step, forked.claims(), forked.evidence());
  if (!forked.claims().empty()) step.state.review.edit().clear_judgment();
  for (const v1::Failure& each : forked.failures_below())
    keep_latest(*step.state.review.edit().mutable_failures_below(), each);

  v1::PlaceRow& place = step.state.place.edit();
  *place.mutable_path() = forked.path();
  *place.mutable_approvals() = forked.approvals();
  place.set_previous(forked.previous());
  place.clear_amendment();
  if (is_amended) {
    place.mutable_amendment()->set_definition(forked.origin().definition());
    place.mutable_amendment()->set_contract(forked.origin().contract());
  }
  place.clear_wait();
  place.clear_questions();
  place.clear_deciding();

  for (const auto& row : table(step.state.tasks)) {
    // A `for_each`, or a plan, goes on from the parts that it has finished.
    const bool has_parts = row->status() == v1::TASK_STATUS_JOINING && !row->has_child();
    if (is_unfinished(*row) && !has_parts) reset_task(step, row->name());
  }
  for (const names* some : {&forked.again(), &forked.dropped()}) {
    for (const std::string& task : *some) {
      reset_task(step, task);
      const table<v1::TaskRow> before = step.state.tasks;
      for (const auto& element : before.starting_with(task + "[")) {
        if (element->in_doubt()) step.state.tasks.edit(task).set_in_doubt(true);
        step.state.tasks.erase(element->name());
      }
    }
  }
  for (const std::string& task : forked.dropped()) step.state.tasks.erase(task);
}

}  // namespace stet::run
