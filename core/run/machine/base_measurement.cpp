#include "core/run/machine/base_measurement.hpp"

#include "base/text.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/matrix.hpp"
#include "core/run/tasks/task_graph.hpp"

namespace stet::run {
namespace {

/// A test of code that has yet to be written is a fair start, so a fork, which somebody has asked
/// for, goes on where no case ran.
std::optional<std::string> bar_to_proof(const transaction& txn, const evidence::source& source,
                                        const v1::Evidence& reference, const std::string& fault) {
  const std::string& id = txn.key().id;
  const std::string output = cat("`stet output ", id, " ", source.tasks.back(), " --base`");
  if (!reference.has_proof())
    return cat("the tests cannot run on the base: ", fault, "; see ", output);
  if (const auto spoils =
          std::ranges::find(reference.findings(), "subject_changed", &v1::Finding::code);
      spoils != reference.findings().end())
    return cat("the tests could prove no work, since on the base ", spoils->message());
  if (!reference.proof().none_ran() || txn.run().origin->has_fork()) return std::nullopt;
  const std::string& cause = reference.proof().remark();
  return cat("no case can run on the base", cause.empty() ? "" : ": ", cause, "; see ", output,
             ", and mend that. If the tests are of code that has yet to be written, or there are "
             "none, go on with `stet fork ",
             id, "`");
}

/// No work could be accepted if there is nothing to hold it against, so none is begun.
std::optional<std::string> bar_to_work(const transaction& txn) {
  for (const auto& [name, source] : txn.flow().contract.sources) {
    const v1::Evidence& reference = txn.run().references[name].evidence();
    const v1::TaskFinished& result = txn.run().tasks[source.tasks.back()].result();
    if (source.optional || result.status() == v1::TASK_STATUS_SKIPPED) continue;
    const std::string& fault =
        reference.findings().empty() ? result.reason() : reference.findings().rbegin()->message();
    if (auto bar = source.change ? bar_to_proof(txn, source, reference, fault) : std::nullopt)
      return bar;
    if (source.keep_cases && reference.cases().form_case() == v1::Payload::FORM_NOT_SET)
      return cat("`keep_cases` needs the cases of `", name, "` on the base, but ", fault,
                 "; mend that, or leave `keep_cases` out");
  }
  return std::nullopt;
}

}  // namespace

bool measure_base(transaction& txn) {
  for (const auto& stage : txn.flow().base_plan) {
    const graph_progress progress = schedule_tasks(txn, stage);
    if (!progress.joined) return progress.again;
  }
  if (const auto bar = bar_to_work(txn)) {
    end_run(txn, v1::OUTCOME_BLOCKED, *bar);
  } else {
    enter_first_state(txn);
  }
  return true;
}

}  // namespace stet::run
