#include "actors/run_workflow.hpp"

namespace stet::actors {

result<formats::workflow_ptr> workflow_of(const node& on, const run::key& run,
                                          const run::state& state) {
  static const auto none = std::make_shared<const workflow::model>();
  if (!run::is_run_id(run.id)) return none;
  if (!state.exists()) return formats::workflow_ptr();
  formats::workflow_ptr flow = STET_TRY(on.workflows.load_stored(run.team, state.definition()));
  value::map plans;
  for (const auto& row : state.tasks) {
    if (row->has_plan() && !state.place->erased())
      plans[row->name()] = STET_TRY(on.open(run.team, row->plan().result().output()));
  }
  return plans.empty() ? flow : flow->with_stored_plans(plans);
}

}  // namespace stet::actors
