#include "core/run/state.hpp"

#include "base/text.hpp"
#include "core/agent/upkeep.hpp"
#include "core/mail/expiry.hpp"

namespace stet::run {

std::string_view root_of(std::string_view run_id) { return run_id.substr(0, run_id.find('+', 1)); }

std::string_view parent_of(std::string_view run_id) {
  return run_id == root_of(run_id) ? "" : run_id.substr(0, run_id.rfind('+'));
}

const std::string& state::at() const {
  const auto& path = place->path();
  return (path.empty() ? v1::Transitioned::Entry::default_instance() : *path.rbegin()).state();
}

std::string subject_key(std::string_view digest) { return cat("s", digest); }

// An amendment gives a claim new keys, which is how it lifts the claim's failures.
std::string failure_key(const state& run, std::string_view subject, std::string_view claim) {
  const std::uint64_t amended = run.claims[claim].amended();
  return cat("f", subject, claim, amended == 0 ? "" : cat(" ", amended));
}

std::string list_key(const v1::Fan& fan) { return cat("l", fan.sequence()); }
std::string element_key(const v1::Fan& fan, std::uint64_t index) {
  return cat("e", fan.sequence(), " ", index);
}
std::string child_key(std::string_view subject, std::string_view base) {
  return cat("c", subject, base);
}

std::string call_key(std::string_view call) { return cat("w", call); }

v1::ChildWork work_of(const state& run) {
  v1::ChildWork work;
  work.set_run(run.head->id());
  work.set_base(run.origin->base());
  work.set_subject(run.place->subject().digest());
  *work.mutable_editors() = run.place->editors();
  *work.mutable_failures() = run.review->failures();
  work.mutable_failures()->MergeFrom(run.review->failures_below());
  return work;
}

std::string day_of(time_us time) { return format_time(time).substr(0, 10); }

std::vector<v1::Waiver> waivers_of(const state& run) {
  std::vector<v1::Waiver> all;
  for (const auto& row : run.claims) {
    if (row->waiver().subject() == run.place->subject().digest()) all.push_back(row->waiver());
  }
  return all;
}

std::string common_subject(const std::string& left, const std::string& right) {
  if (left.empty() || right.empty()) return left + right;
  return left == right ? left : std::string(other_subject);
}

const v1::TaskFinished& result_of(const state& run, std::string_view task) {
  const v1::TaskFinished& latest = run.tasks[task].result();
  return latest.visit() != 0 || run.measuring() ? latest : v1::TaskFinished::default_instance();
}

bool is_unfinished(const v1::TaskRow& task) {
  return task.status() == v1::TASK_STATUS_QUEUED || task.status() == v1::TASK_STATUS_RUNNING ||
         task.status() == v1::TASK_STATUS_RETRYING || task.status() == v1::TASK_STATUS_HELD ||
         task.status() == v1::TASK_STATUS_JOINING;
}

bool awaits_child(const v1::TaskRow& task) {
  return task.status() == v1::TASK_STATUS_JOINING && task.has_child();
}

time_us wake_time(const state& run) {
  if (run.head->inheriting()) return 0;
  time_us earliest = agent::upkeep_time(run.host());
  if (!run.exists() || run.ended()) return earliest;
  const auto consider = [&](time_us time) { earliest = mail::earlier(earliest, time); };
  consider(run.cancelling() ? run.place->cancel().deadline_us() : run.origin->deadline_us());
  if (run.paused() || run.cancelling()) return earliest;
  if (run.head->yielded()) consider(run.head->updated_us());
  for (const auto& entry : run.place->path()) consider(entry.deadline_us());
  for (const v1::Question& each : run.place->questions()) consider(each.deadline_us());
  for (const auto& task : run.tasks) {
    if (task->status() == v1::TASK_STATUS_RETRYING) consider(task->abandoned().retry_us());
    if (awaits_child(*task)) consider(task->child().deadline_us());
  }
  return earliest;
}

}  // namespace stet::run
