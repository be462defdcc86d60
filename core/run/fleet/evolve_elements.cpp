// The elements of a task with `for_each`, and the tasks of a plan.
#include "core/run/evolution.hpp"

namespace stet::run {

void apply_fan_began(const evolution& step, const v1::FanBegan& began) {
  v1::TaskRow& row = row_for(step, began.task(), began.visit());
  row.set_status(v1::TASK_STATUS_JOINING);
  row.set_started_us(step.event.time_us());
  row.clear_finished_us();
  row.clear_first_failure();
  row.clear_artifacts_subject();
  // Only an element in doubt is left from before. The list may have changed, so any could be it.
  const table<v1::TaskRow> before = step.state.tasks;
  for (const auto& element : before.starting_with(began.task() + "[")) {
    row.set_in_doubt(true);
    step.state.tasks.erase(element->name());
  }
  *row.mutable_fan() = began.fan();
  step.entries.push_back({list_key(began.fan()), began.list().SerializeAsString()});
}

/// An element that has finished is a count in its task's row, and a fact to look up.
void fold_element(const evolution& step, const v1::TaskRow& element, std::uint64_t index) {
  v1::TaskFinished result = element.result();
  if (!element.in_doubt()) step.state.tasks.erase(result.task());
  if (result.status() == v1::TASK_STATUS_CANCELLED) return;
  v1::TaskRow& whole = step.state.tasks.edit(std::string(workflow::task_name_in(result.task())));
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
  step.entries.push_back({element_key(fan, index), result.SerializeAsString()});
}

void apply_plan_adopted(const evolution& step, const v1::PlanAdopted& adopted) {
  v1::TaskRow& row = step.state.tasks.edit(adopted.result().task());
  forget_plan(step, row);
  for (const std::string& name : adopted.tasks()) step.state.tasks.erase(name);
  row.set_status(v1::TASK_STATUS_JOINING);
  *row.mutable_plan() = adopted;
}

void forget_plan(const evolution& step, v1::TaskRow& planner) {
  for (const std::string& name : planner.plan().tasks()) step.state.tasks.erase(name);
  planner.mutable_plan()->clear_tasks();
}

}  // namespace stet::run
