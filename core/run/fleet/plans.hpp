#pragma once

#include "core/run/transaction.hpp"

/// Graphs of tasks that are proposed while a run goes on (docs/fleets.md). Each is read into the
/// workflow itself, so it passes the same checks as what was written, and runs by the same rules.
namespace stet::run {

/// The workflow with the run's plans, and with `plan` in place of `planner`'s, if that is given.
result<workflow::model_ptr> with_plans(transaction& txn, const workflow::model& flow,
                                       const std::string& planner = "",
                                       const v1::Payload& plan = {});
void adopt_plan(transaction& txn, workflow::model_ptr flow, v1::TaskFinished result);
bool advance_plan(transaction& txn, const workflow::task& planner);
/// What a model must know in order to plan.
std::string planning_guide(const transaction& txn, const workflow::task& planner);

}  // namespace stet::run
