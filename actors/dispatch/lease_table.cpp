#include "actors/dispatch/lease_table.hpp"

#include "actors/dispatch/queue_limiter.hpp"
#include "base/assert.hpp"
#include "base/text.hpp"
#include "core/run/tasks/capabilities.hpp"

namespace stet::actors {
namespace {

std::string key_of(const std::string& team, const std::string& worker) {
  return cat(team, '\0', worker);
}

std::string key_of(const v1::AttemptId& id) {
  return cat(id.team(), '\0', id.run(), '\0', id.task(), '\0', id.visit(), '\0', id.attempt());
}

std::string key_of_holder(const std::string& team, const std::string& worker) {
  return key_of(team::is_of_the_pool(worker) ? team::of_the_server : team, worker);
}

/// Gives the key of the lease's worker, and names its attempt as that worker does.
std::string assign(v1::LeaseRow& row) {
  if (team::is_of_the_pool(row.worker())) row.mutable_attempt()->set_team(row.team());
  return key_of_holder(row.team(), row.worker());
}

}  // namespace

void lease_table::update(std::vector<v1::LeaseRow> removed, std::vector<v1::LeaseRow> added,
                         time_us now) {
  std::vector<worker*> affected;
  for (v1::LeaseRow& row : removed) {
    worker& record = workers_[assign(row)];
    record.leases.erase(key_of(row.attempt()));
    affected.push_back(&record);
  }
  for (v1::LeaseRow& row : added) {
    // Stet's own worker keeps a task's time itself, and needs a while to deliver what it got.
    const time_us overdue =
        row.external() ? row.deadline_us() : later(std::max(row.deadline_us(), now), term_);
    worker& record = workers_[assign(row)];
    // Its next heartbeat will list the new attempt, and can then be told to stop it.
    record.waits_until = std::min(record.waits_until, later(now, std::chrono::milliseconds(100)));
    list_as_busy(record);
    lease& held = record.leases[key_of(row.attempt())];
    held = {std::move(row), later(now, term_), overdue};
  }
  for (worker* record : affected) answer(*record, false);
}

void lease_table::list_as_busy(worker& record) {
  if (!std::exchange(record.is_listed, true)) busy_.push_back(&record);
}

lease_table::worker& lease_table::note_presence(const std::string& team,
                                                const v1::Worker& description, hang_up gone,
                                                time_us now) {
  worker& record = workers_[key_of(team, description.id())];
  record.team = team;
  if (record.description.id().empty() || !description.run().empty() ||
      !description.queues().empty())
    record.description = description;
  record.seen = now;
  record.gone = std::move(gone);
  return record;
}

void lease_table::note_claim(const claim_call& call, time_us now) {
  worker& record = note_presence(call.team, call.request.worker(), call.gone, now);
  // A claim that is answered at once can never tell of a hang-up, so one that waits speaks for it.
  if (call.request.wait_ms() == 0 && record.claim_gone && !*record.claim_gone)
    record.gone = record.claim_gone;
  record.claim_gone = record.gone;
}

void lease_table::note_departure(const std::string& team, const std::string& worker) {
  auto& record = workers_[key_of(team, worker)];
  record.seen = 0;
  answer(record, true);
}

void lease_table::heartbeat(heartbeat_call call, time_us now) {
  answer(workers_[key_of(call.team, call.request.worker().id())], true);
  worker& record = note_presence(call.team, call.request.worker(), call.gone, now);
  if (record.claim_gone && *record.claim_gone) record.claim_gone.reset();
  list_as_busy(record);
  std::size_t renewed = 0;
  for (const v1::AttemptId& attempt : call.request.attempts()) {
    const auto held = record.leases.find(key_of(attempt));
    if (held == record.leases.end()) continue;
    held->second.expires = later(now, term_);
    ++renewed;
  }
  // The wait ends in good time for the next renewal, and soon if the worker has yet to hear of one
  // of its leases.
  const duration longest = renewed < record.leases.size()
                               ? std::min<duration>(term_ / 3, std::chrono::milliseconds(200))
                               : term_ / 3;
  record.waits_until = std::min(end_of_wait(now, call.request.wait_ms()), later(now, longest));
  record.waiting = std::move(call);
  answer(record, record.waits_until <= now);
}

void lease_table::answer(worker& record, bool anyway) const {
  if (!record.waiting) return;
  v1::HeartbeatResponse response;
  for (const v1::AttemptId& attempt : record.waiting->request.attempts()) {
    const auto held = record.leases.find(key_of(attempt));
    if (held == record.leases.end() || held->second.row.stopping()) *response.add_stop() = attempt;
  }
  if (response.stop().empty() && !anyway) return;
  response.set_lease_ms(term_ / std::chrono::milliseconds(1));
  if (!record.waiting->has_hung_up()) record.gone = record.claim_gone;
  record.waiting->done(std::move(response));
  record.waiting.reset();
}

std::vector<v1::LeaseRow> lease_table::sweep(time_us now) {
  std::vector<v1::LeaseRow> run_out;
  for (worker* each : std::exchange(busy_, {})) {
    worker& record = *each;
    STET_ASSERT(record.is_listed);
    if (record.waits_until <= now || (record.waiting && record.waiting->has_hung_up()))
      answer(record, true);
    for (auto& [key, held] : record.leases) {
      if (std::min(held.expires, held.overdue) > now) continue;
      run_out.push_back(held.row);
      held.expires = held.overdue = later(now, std::chrono::seconds(1));
    }
    record.is_listed = false;
    if (!record.leases.empty() || record.waiting) list_as_busy(record);
  }
  if (now >= next_purge_) {
    next_purge_ = later(now, std::chrono::seconds(5));
    std::erase_if(workers_, [&](const auto& entry) {
      return !entry.second.is_listed && !is_present(entry.second, now);
    });
  }
  return run_out;
}

std::vector<v1::AttemptId> lease_table::held_by(const std::string& team, const std::string& worker,
                                                const std::string* claim_request) const {
  std::vector<v1::AttemptId> attempts;
  const auto found = workers_.find(key_of(team, worker));
  if (found == workers_.end()) return attempts;
  for (const auto& [key, held] : found->second.leases) {
    if (claim_request == nullptr || held.row.claim_request() == *claim_request) {
      attempts.push_back(held.row.attempt());
    }
  }
  return attempts;
}

bool lease_table::is_present(const worker& record, time_us now) const {
  // A claim may wait for a minute without a word.
  return later(record.seen, term_ + std::chrono::minutes(1)) > now &&
         !(record.gone && *record.gone);
}

std::vector<v1::Worker> lease_table::present(const std::string& team, time_us now) const {
  const team::settings settings = teams_.of(team);
  const auto is_kept = [&](const std::string& queue) { return share_of(settings, queue) == 0; };
  std::vector<v1::Worker> all;
  for (const auto& [key, record] : workers_) {
    if (!is_present(record, now)) continue;
    if (record.team == team) {
      all.push_back(record.description);
    } else if (record.team == team::of_the_server &&
               !std::ranges::all_of(record.description.queues(), is_kept)) {
      auto& queues = *all.emplace_back(record.description).mutable_queues();
      queues.erase(std::ranges::remove_if(queues, is_kept).begin(), queues.end());
    }
  }
  std::ranges::sort(all, {}, &v1::Worker::id);
  return all;
}

std::vector<std::string> lease_table::unattended(const run::state& run, time_us now) const {
  const team::settings settings = teams_.of(run.head->team());
  const auto attends = [&](const worker& record, const v1::TaskRow& task) {
    const bool is_lent =
        record.team == team::of_the_server && share_of(settings, task.queued().queue()) > 0;
    if ((record.team != run.head->team() && !is_lent) || !is_present(record, now)) return false;
    const bool serves_it = record.description.run() == run.head->id() ||
                           record.description.run() == run::root_of(run.head->id());
    if (run::awaits_child(task)) return serves_it;
    if (task.status() == v1::TASK_STATUS_RUNNING) return true;
    if (!lacking(task.queued().capabilities(), record.description.offers()).empty()) return false;
    const bool external = task.queued().external();
    if (!record.description.run().empty()) return !external && serves_it;
    return (external || !run.origin->own_worker()) &&
           std::ranges::count(record.description.queues(), task.queued().queue()) > 0;
  };
  const auto is_attended = [&](const v1::TaskRow& task) {
    const auto does = [&](const auto& entry) { return attends(entry.second, task); };
    if (task.status() != v1::TASK_STATUS_RUNNING) return std::ranges::any_of(workers_, does);
    const auto holder = workers_.find(key_of_holder(run.head->team(), task.attempt().worker()));
    return holder != workers_.end() && does(*holder);
  };
  std::vector<std::string> names;
  for (const auto& task : run.tasks) {
    const bool needs_worker =
        task->status() == v1::TASK_STATUS_JOINING
            ? task->has_child() && run.origin->own_worker()
            : run::is_unfinished(*task) && task->status() != v1::TASK_STATUS_HELD;
    if (needs_worker && !is_attended(*task)) names.push_back(task->name());
  }
  return names;
}

}  // namespace stet::actors
