#include "core/run/fleet/plans.hpp"

#include "base/text.hpp"
#include "core/run/tasks/task_graph.hpp"

namespace stet::run {

result<workflow::model_ptr> with_plans(transaction& txn, const workflow::model& flow,
                                       const std::string& planner, const v1::Payload& plan) {
  value::map plans;
  for (const auto& row : txn.run().tasks) {
    if (row->has_plan() && row->name() != planner)
      plans[row->name()] = STET_TRY(txn.open(row->plan().result().output()));
  }
  if (!planner.empty()) plans[planner] = STET_TRY(txn.open(plan));
  // A recorded plan passed the checks of its day.
  return txn.is_replay() ? flow.with_stored_plans(plans) : flow.with_plans(plans);
}

void adopt_plan(transaction& txn, workflow::model_ptr flow, v1::TaskFinished result) {
  const workflow::task& planner = flow->tasks.at(result.task());
  v1::PlanAdopted adopted;
  for (const workflow::task* each : planner.planned) adopted.add_tasks(each->name);
  *adopted.mutable_result() = std::move(result);
  txn.record_as_sender(std::move(adopted), planner.role->name);
  txn.go_by(std::move(flow));
}

bool advance_plan(transaction& txn, const workflow::task& planner) {
  graph_progress graph{.again = true};
  while (graph.again) graph = schedule_tasks(txn, planner.planned);
  if (!graph.joined && graph.failed == nullptr) return !graph.cut_short;
  v1::TaskFinished finished = txn.run().tasks[planner.name].plan().result();
  if (graph.failed != nullptr) {
    finished.set_status(v1::TASK_STATUS_FAILED);
    finished.set_reason(clip(cat("its planned task `", graph.failed->name(),
                                 "` failed: ", graph.failed->result().reason()),
                             2000));
    finished.set_tail(graph.failed->result().tail());
    finished.set_fatal(!planner.optional);
  }
  for (const workflow::task* each : planner.planned) {
    if (is_unfinished(txn.run().tasks[each->name])) txn.record(cancellation(txn, each->name));
  }
  txn.record(std::move(finished));
  return true;
}

std::string planning_guide(const transaction& txn, const workflow::task& planner) {
  const workflow::plan_terms& terms = *planner.plans;
  std::vector<std::string> roles;
  for (const std::string& name : terms.roles) {
    const workflow::role& each = txn.flow().roles.at(name);
    const bool needs_command =
        each.use == "command" && !each.is_person() && each.defaults.command.empty();
    roles.push_back(cat("`", name, "` (give it ",
                        needs_command ? "a shell command as `run`" : "a `prompt`",
                        each.edits ? "; it may edit files)" : ")"));
  }
  std::vector<std::string> taken;
  for (const auto& [name, each] : txn.flow().tasks) {
    if (std::ranges::count(planner.planned, &each) == 0) taken.push_back(name);
  }
  return cat(
      R"(Answer with a plan of at most )", counted(terms.max_tasks, "task"),
      R"(, as JSON: {"tasks": {"NAME": {"role": "ROLE", "prompt": "…", "needs": ["OTHER"]}}}. )",
      "Tasks run side by side, unless `needs` orders them. The roles are ", join(roles),
      ". These names are taken: ", first_few(taken, 200), ".");
}

}  // namespace stet::run
