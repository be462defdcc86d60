#include "services/worker/attempt/child_merge.hpp"

#include "core/value/json.hpp"
#include "services/workspace/patch.hpp"

namespace stet::worker {

result<outcome> merge_children(client::client& api, const adapter_context& context) {
  const v1::Brief::Merge& order = context.task.brief.merge();
  subject::forest trees = client::remote_trees(api);
  value::list adopted;
  value::list left_out;
  outcome made;
  for (const v1::ChildWork& child : order.children()) {
    if (context.stop.tripped()) return outcome{{v1::ENDING_INTERRUPTED}};
    const auto changes = STET_TRY(trees.diff(child.base(), child.subject()));
    const std::vector<std::string> conflicts =
        STET_TRY(workspace::apply_changes(api, context.task.workspace, changes)).conflicts;
    value::map entry = {{"run", child.run()}, {"subject", child.subject()}};
    if (conflicts.empty()) {
      STET_TRY(context.transcript.add(
          cat("adopted ", counted(changes.size(), "file"), " of `", child.run(), "`\n")));
      for (const subject::change& each : changes) made.adopted.insert(each.path);
      adopted.emplace_back(std::move(entry));
      continue;
    }
    const std::string told = cat("the work of `", child.run(), "` conflicts with what is there in ",
                                 first_few(conflicts, 10));
    STET_TRY(context.transcript.add(told + "\n"));
    if (!order.optional()) return outcome{{v1::ENDING_EXITED, 1, told}};
    entry["paths"] = value::list(conflicts.begin(), conflicts.end());
    left_out.emplace_back(std::move(entry));
  }
  STET_TRY(context.output.add(to_json(value::map{{"adopted", adopted}, {"left_out", left_out}})));
  return made;
}

}  // namespace stet::worker
