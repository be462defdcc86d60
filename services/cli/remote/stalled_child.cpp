#include "services/cli/output/summary.hpp"
#include "services/cli/remote/queries.hpp"

namespace stet::cli {

std::optional<v1::Run> find_stalled_child(client::client& api, const v1::Run& run) {
  const auto first_child = [](const v1::Run& parent) {
    const auto found = std::ranges::find_if(parent.tasks(), [](const v1::Run::Task& task) {
      return task.status() == v1::TASK_STATUS_JOINING && !task.child().empty();
    });
    return found != parent.tasks().end() ? found->child() : "";
  };
  std::string next = first_child(run);
  if (next.empty()) return std::nullopt;
  if (const auto inbox = read_inbox(api)) {
    const auto asking = std::ranges::find_if(*inbox, [&](const v1::Question& each) {
      return each.run().starts_with(run.id() + "+") && each.kind() < v1::Question::KIND_NOTICE;
    });
    if (asking != inbox->end()) next = asking->run();
  }
  // A task may not look at its run's children.
  for (result<v1::Run> child = get_run(api, next);
       child && child->outcome() == v1::OUTCOME_UNSPECIFIED; child = get_run(api, next)) {
    if (!next_move(*child).empty()) return *std::move(child);
    next = first_child(*child);
    if (next.empty()) break;
  }
  return std::nullopt;
}

v1::Run most_pressing_run(client::client& api, const v1::Run& run) {
  return next_move(run).empty() ? find_stalled_child(api, run).value_or(run) : run;
}

}  // namespace stet::cli
