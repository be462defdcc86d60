// Graphs of tasks that are proposed while a run goes on. Each is read into the workflow itself, so
// it passes the same checks as what was written, and runs by the same rules.

#include "base/text.hpp"
#include "core/run/rules.hpp"

namespace stet::run {

result<workflow::model_ptr> with_plans(draft& to, const workflow::model& flow,
                                       const std::string& planner, const v1::Payload& plan) {
  value::map plans;
  for (const auto& row : to.run().tasks) {
    if (row->has_plan() && row->name() != planner)
      plans[row->name()] = STET_TRY(to.open(row->plan().result().output()));
  }
  if (!planner.empty()) plans[planner] = STET_TRY(to.open(plan));
  return flow.with_plans(plans);
}

void adopt_plan(draft& to, workflow::model_ptr flow, v1::TaskFinished result) {
  const workflow::task& planner = flow->tasks.at(result.task());
  v1::PlanAdopted adopted;
  for (const workflow::task* each : planner.planned) adopted.add_tasks(each->name);
  *adopted.mutable_result() = std::move(result);
  to.record_asked(std::move(adopted), planner.role->name);
  to.go_by(std::move(flow));
}

bool tend_plan(draft& to, const workflow::task& planner) {
  graph_progress graph{.again = true};
  while (graph.again) graph = schedule_tasks(to, planner.planned);
  if (!graph.joined && graph.failed == nullptr) return !graph.cut_short;
  v1::TaskFinished finished = to.run().tasks[planner.name].plan().result();
  if (graph.failed != nullptr) {
    finished.set_status(v1::TASK_STATUS_FAILED);
    finished.set_reason(clip(cat("its planned task `", graph.failed->name(),
                                 "` failed: ", graph.failed->result().reason()),
                             2000));
    finished.set_tail(graph.failed->result().tail());
    finished.set_fatal(!planner.optional);
  }
  for (const workflow::task* each : planner.planned) {
    if (is_unfinished(to.run().tasks[each->name])) to.record(cancellation(to, each->name));
  }
  to.record(std::move(finished));
  return true;
}

std::string planning_guide(const draft& to, const workflow::task& planner) {
  const workflow::plan_terms terms = planner.plans.value_or(workflow::plan_terms());
  std::vector<std::string> roles;
  for (const std::string& name : terms.roles) {
    const workflow::role& each = to.flow().roles.at(name);
    const bool needs_command =
        each.use == "command" && !each.is_person() && each.defaults.command.empty();
    roles.push_back(cat("`", name, "` (give it ",
                        needs_command ? "a shell command as `run`" : "a `prompt`",
                        each.edits ? "; it may edit files)" : ")"));
  }
  std::vector<std::string> taken;
  for (const auto& [name, each] : to.flow().tasks) {
    if (std::ranges::count(planner.planned, &each) == 0) taken.push_back(name);
  }
  return cat(
      R"(Answer with a plan of at most )", counted(terms.max_tasks, "task"),
      R"(, as JSON: {"tasks": {"NAME": {"role": "ROLE", "prompt": "…", "needs": ["OTHER"]}}}. )",
      "Tasks run side by side, unless `needs` orders them. The roles are ", join(roles),
      ". These names are taken: ", first_few(taken, 200), ".");
}

}  // namespace stet::run
