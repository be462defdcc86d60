#include "projections/task_index.hpp"

#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "storage/database.hpp"

namespace stet::projections {
namespace {

bool is_claimable(const run::state& run, const v1::TaskRow& task) {
  return task.status() == v1::TASK_STATUS_QUEUED && run.moving();
}

/// The commands of a run with its own worker need that worker's environment, and join no queue.
bool is_in_queue(const run::state& run, const v1::TaskRow& task) {
  return is_claimable(run, task) && (task.queued().external() || !run.origin->own_worker());
}

v1::ReadyRow ready_row(const run::state& run, const v1::TaskRow& task) {
  v1::ReadyRow row;
  row.set_team(run.head->team());
  row.set_run(run.head->id());
  row.set_task(task.name());
  row.set_queue(task.queued().queue());
  *row.mutable_capabilities() = task.queued().capabilities();
  row.set_since_us(task.queued_us());
  row.set_priority(run.origin->terms().priority());
  return row;
}

void list_entries(const run::state& run, const v1::TaskRow& task,
                  std::vector<v1::ReadyRow>& entries) {
  if (is_in_queue(run, task)) entries.push_back(ready_row(run, task));
  const bool is_rationed = run.origin->terms().is_rationed();
  if (!is_rationed && !(run.is_child() && run.origin->tended())) return;
  if (!is_claimable(run, task) || task.queued().external()) return;
  v1::ReadyRow& entry = entries.emplace_back(ready_row(run, task));
  entry.set_rationed_as(entry.queue());
  entry.set_queue(family_queue(run::root_of(run.head->id())));
  entry.clear_capabilities();
}

v1::LeaseRow lease_row(const run::state& run, const v1::TaskRow& task) {
  v1::LeaseRow row;
  row.set_team(run.head->team());
  *row.mutable_attempt() = run::attempt_of(run, task);
  row.set_worker(task.attempt().worker());
  row.set_claim_request(task.claim_request());
  row.set_deadline_us(task.attempt().deadline_us());
  row.set_stopping(run.cancelling());
  row.set_external(task.queued().external());
  row.set_queue(task.queued().queue());
  return row;
}

}  // namespace

task_index_delta diff_task_index(const run::state& before, const run::state& after) {
  if (after.head->inheriting()) return {};
  if (before.head->inheriting()) return diff_task_index({}, after);
  task_index_delta made;
  const bool touches_all =
      before.moving() != after.moving() || before.cancelling() != after.cancelling();
  after.tasks.each_changed(before.tasks, touches_all, [&](const auto& old, const auto& task) {
    list_entries(before, old, made.ready_removed);
    list_entries(after, task, made.ready_added);
    if (is_claimable(after, task) && !task.queued().external()) made.commands_ready = true;

    const bool same_lease = &old == &task && before.cancelling() == after.cancelling();
    if (same_lease) return;
    if (old.status() == v1::TASK_STATUS_RUNNING)
      made.leases_removed.push_back(lease_row(before, old));
    if (task.status() == v1::TASK_STATUS_RUNNING)
      made.leases_added.push_back(lease_row(after, task));
  });
  return made;
}

std::string lane_of(const v1::ReadyRow& entry) {
  return entry.capabilities().empty() ? entry.queue()
                                      : cat(entry.queue(), " ", join(entry.capabilities(), " "));
}

std::string family_queue(std::string_view root) { return cat("+", root); }

std::string place_in_queue(const v1::ReadyRow& entry) {
  return cat(storage::sortable(std::int64_t{INT32_MAX} - entry.priority()),
             storage::sortable(entry.since_us()), entry.run(), '\0', entry.task());
}

}  // namespace stet::projections
