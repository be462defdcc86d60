// Before its first state, a run takes from the base what its contract will hold the work against.

#include "base/text.hpp"
#include "core/run/matrix.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// No work could be accepted if nothing says which cases it must keep, so none is begun.
std::optional<std::string> bar_to_work(const draft& to) {
  for (const auto& [name, source] : to.flow().contract.sources) {
    const v1::Evidence& reference = to.run().references[name].evidence();
    const v1::TaskFinished& result = to.run().tasks[source.tasks.back()].result();
    if (!source.keep_cases || source.optional || result.status() == v1::TASK_STATUS_SKIPPED)
      continue;
    if (reference.cases().form_case() != v1::Payload::FORM_NOT_SET) continue;
    return cat(
        "`keep_cases` needs the cases of `", name, "` on the base, but ",
        reference.findings().empty() ? result.reason() : reference.findings().rbegin()->message(),
        "; mend that, or leave `keep_cases` out");
  }
  return std::nullopt;
}

}  // namespace

bool measure_base(draft& to) {
  for (const auto& stage : to.flow().base_plan) {
    const graph_progress progress = schedule_tasks(to, stage);
    if (!progress.joined) return progress.again;
  }
  if (const auto bar = bar_to_work(to)) {
    end_run(to, v1::OUTCOME_BLOCKED, *bar);
  } else {
    enter_first_state(to);
  }
  return true;
}

}  // namespace stet::run
