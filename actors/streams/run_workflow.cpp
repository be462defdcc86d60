#include "actors/streams/run_workflow.hpp"

namespace stet::actors {

result<formats::workflow_ptr> workflow_of(const node& host, const std::string& team,
                                          const run::state& state) {
  if (!state.exists()) return formats::workflow_ptr();
  formats::workflow_ptr flow = STET_TRY(host.workflows.load_stored(team, state.definition()));
  value::map plans;
  for (const auto& row : state.tasks) {
    if (row->has_plan() && !state.place->erased())
      plans[row->name()] = STET_TRY(host.open(team, row->plan().result().output()));
  }
  return plans.empty() ? flow : flow->with_stored_plans(plans);
}

}  // namespace stet::actors
