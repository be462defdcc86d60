#include "core/run/tasks/capabilities.hpp"

#include "base/text.hpp"
#include "core/run/tasks/queuing.hpp"

namespace stet::run {

std::vector<std::string> gap_among(const std::vector<v1::Worker>& workers, const std::string& queue,
                                   const std::vector<std::string>& required) {
  std::optional<std::vector<std::string>> least;
  for (const v1::Worker& each : workers) {
    if (std::ranges::count(each.queues(), queue) == 0) continue;
    std::vector<std::string> lacks = lacking(required, each.offers());
    if (!least || lacks.size() < least->size()) least = std::move(lacks);
  }
  return least.value_or(std::vector<std::string>());
}

std::vector<v1::Gap> find_gaps(const workflow::model& flow, const start& command) {
  std::vector<v1::Gap> gaps;
  for (const workflow::task* each : flow.all_tasks()) {
    const workflow::task& task = *each;
    std::set<workflow::requirement> required = task.required_below;
    if (!task.settings.capabilities.empty())
      required.insert({task.role->queue, task.role->external, task.settings.capabilities});
    std::set<std::string> lacks;
    for (const auto& [queue, external, capabilities] : required) {
      const bool is_the_callers = !external && command.own_worker;
      if (!is_the_callers && command.workers_incomplete) continue;
      std::vector<v1::Worker> workers =
          is_the_callers ? std::vector<v1::Worker>() : command.workers;
      if (!external && command.caller) workers.emplace_back(*command.caller).add_queues(queue);
      for (std::string& name : gap_among(workers, queue, capabilities))
        lacks.insert(std::move(name));
    }
    if (lacks.empty()) continue;
    gaps.emplace_back().set_task(task.name);
    gaps.back().mutable_lacks()->Add(lacks.begin(), lacks.end());
  }
  return gaps;
}

std::string describe(const v1::Gap& gap) {
  if (std::ranges::count(gap.lacks(), hiding_capability) > 0)
    return "is of a run with hidden files, which no worker for it can hide; serve its queue with "
           "this version of `stet worker`";
  return cat("requires `", join(gap.lacks(), "` and `"), "`, which no worker for it offers; where ",
             gap.lacks_size() == 1 ? "that is" : "those are", " at hand, pass `--offers ",
             join(gap.lacks(), ","), "`");
}

void finish_for_lack(transaction& txn, const v1::Gap& gap) {
  const workflow::task& task = txn.flow().task_for(gap.task());
  v1::TaskFinished finished = result_without_attempt(
      txn, gap.task(), task.optional ? v1::TASK_STATUS_SKIPPED : v1::TASK_STATUS_FAILED,
      "it " + describe(gap));
  *finished.mutable_lacks() = gap.lacks();
  txn.record(std::move(finished));
}

status report_lack(transaction& txn, const lack& command) {
  *txn.logged_command().mutable_lack() = command.gap;
  if (txn.run().moving() && txn.run().tasks[command.gap.task()].status() == v1::TASK_STATUS_QUEUED)
    finish_for_lack(txn, command.gap);
  return {};
}

}  // namespace stet::run
