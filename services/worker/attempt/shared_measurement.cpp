#include "services/worker/attempt/shared_measurement.hpp"

#include "os/system.hpp"
#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {
namespace {

constexpr duration longest_measurement = 1h;

std::string key_for(const work_folder& work_dir, const v1::Assignment& assignment) {
  v1::Assignment work;
  work.mutable_attempt()->set_team(
      cat(work_dir.server().caller().team, " ", assignment.attempt().team()));
  work.mutable_attempt()->set_task(assignment.attempt().task());
  work.set_subject(assignment.subject());
  *work.mutable_brief() = assignment.brief();
  *work.mutable_checkout() = assignment.checkout();
  work.mutable_checkout()->clear_owner();
  return digest_of(work_dir.environment_digest() + work.SerializeAsString());
}

client::parcels named_by(const v1::Result& result) {
  client::parcels named;
  for (const v1::Blob& each : {result.output(), result.transcript()})
    named[each.artifact().digest()];
  for (const v1::Result::Report& each : result.reports()) named[each.content().artifact().digest()];
  named[result.kept()];
  named.erase("");
  return named;
}

}  // namespace

shared_measurement::shared_measurement(const work_folder& work_dir,
                                       const v1::Assignment& assignment)
    : assignment_(assignment) {
  if (assignment.checkout().may_reuse_result() && assignment.has_brief() &&
      assignment.brief().secrets().empty())
    file_ = work_dir.measurements() / key_for(work_dir, assignment);
}

std::optional<v1::Result> shared_measurement::find(client::client& api, const os::latch& stop) {
  if (file_.empty() || !os::make_private_folder(file_.parent_path())) return std::nullopt;
  const time_us begun = os::uptime();
  const duration allowed = std::chrono::milliseconds(assignment_.timeout_ms());
  const time_us give_up = later(begun, allowed * 9 / 10);
  for (bool has_waited = false;; has_waited = true) {
    result<std::optional<os::descriptor>> lock = os::try_lock(file_.native() + ".lock");
    if (lock && !*lock && os::uptime() < give_up && !stop.wait(20ms)) continue;
    std::optional<v1::Result> found = read(api);
    if (!found && os::uptime() > later(begun, allowed / 100) && has_waited) return handed_back();
    // If the first left no result, neither will the others, and they need not take turns.
    if (!found && lock && !has_waited) lock_ = *std::move(lock);
    return found;
  }
}

std::optional<v1::Result> shared_measurement::read(client::client& api) const {
  v1::Result found;
  if (os::is_older(file_, longest_measurement) ||
      !found.ParseFromString(os::read_or_empty(file_)) || !found.reuse().has_result())
    return std::nullopt;
  const auto missing = client::find_missing(api, named_by(found), true);
  if (!missing || !missing->empty()) return std::nullopt;
  *found.mutable_attempt() = assignment_.attempt();
  return found;
}

/// The wait has used up time that the task may need, so a new attempt is to run it.
v1::Result shared_measurement::handed_back() const {
  v1::Result none;
  *none.mutable_attempt() = assignment_.attempt();
  none.set_ending(v1::ENDING_INTERRUPTED);
  none.set_detail("another run's measurement of this base gave no result to share");
  return none;
}

status shared_measurement::keep(v1::Result result) const {
  if (!lock_ || result.ending() != v1::ENDING_EXITED || result.exit_code() != 0 ||
      !result.changed().empty())
    return {};
  result.clear_reuse();
  result.mutable_reuse()->mutable_result()->set_run(assignment_.attempt().run());
  result.mutable_reuse()->mutable_result()->set_salt(salt_of(assignment_));
  os::remove_older(file_.parent_path(), longest_measurement);
  return os::write_durably(file_, result.SerializeAsString());
}

}  // namespace stet::worker
