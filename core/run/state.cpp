#include "core/run/state.hpp"

#include "base/text.hpp"

namespace stet::run {
namespace {

constexpr std::string_view stream_prefix = "run/";

}  // namespace

std::string stream_of(std::string_view run_id) { return cat(stream_prefix, run_id); }

std::string_view run_of(std::string_view stream) {
  return stream.starts_with(stream_prefix) ? stream.substr(stream_prefix.size()) : "";
}

const std::string& state::at() const {
  const auto& path = place->path();
  return (path.empty() ? v1::Transitioned::Entry::default_instance() : *path.rbegin()).state();
}

std::string receipt_key(const v1::Actor& by, std::string_view request_id) {
  return cat("r", static_cast<int>(by.kind()), request_id);
}

std::string subject_key(std::string_view digest) { return cat("s", digest); }

std::string failure_key(std::string_view subject, std::string_view claim) {
  return cat("f", subject, claim);
}

bool is_unfinished(const v1::TaskRow& task) {
  return task.status() == v1::TASK_STATUS_QUEUED || task.status() == v1::TASK_STATUS_RUNNING ||
         task.status() == v1::TASK_STATUS_RETRYING;
}

time_us wake_time(const state& run) {
  if (!run.exists() || run.ended()) return 0;
  if (run.cancelling()) return run.place->cancel().deadline_us();
  time_us earliest = run.origin->deadline_us();
  const auto consider = [&](time_us time) {
    if (time != 0 && (earliest == 0 || time < earliest)) earliest = time;
  };
  if (run.paused()) return earliest;
  if (run.head->yielded()) consider(run.head->updated_us());
  for (const auto& entry : run.place->path()) consider(entry.deadline_us());
  for (const auto& task : run.tasks) {
    if (task->status() == v1::TASK_STATUS_RETRYING) consider(task->abandoned().retry_us());
  }
  return earliest;
}

}  // namespace stet::run
