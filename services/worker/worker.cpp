#include "services/worker/worker.hpp"

#include <fcntl.h>

#include "os/system.hpp"
#include "services/worker/attempt/spool.hpp"

namespace stet::worker {
namespace {

/// Short enough that, if the node freezes, another is asked before the leases won have run out.
constexpr std::uint32_t claim_wait_ms = 20'000;
constexpr duration progress_interval = 200ms;

}  // namespace

result<std::unique_ptr<worker>> worker::start(const fs::path& folder, settings config) {
  std::unique_ptr<work_folder> work_dir = STET_TRY(work_folder::acquire(folder, std::move(config)));
  return std::unique_ptr<worker>(work_dir ? new worker(std::move(work_dir)) : nullptr);
}

worker::worker(std::unique_ptr<work_folder> work_dir)
    : work_dir_(std::move(work_dir)),
      results_(work_dir_->config().serves, {std::bind_front(&worker::slots_in_place_of, this),
                                            std::bind_front(&worker::begin, this)}) {
  claiming_ = std::jthread([this] {
    status ended = claim_tasks();
    const std::lock_guard lock(mutex_);
    if (!stop_claiming_.tripped()) health_ = std::move(ended);
    claims_ended_ = true;
  });
  renewing_ = std::jthread([this] { renew_leases(); });
  reporting_ = std::jthread([this] { report_progress(); });
}

worker::~worker() {
  {
    const std::lock_guard lock(mutex_);
    stop_claiming_.trip();
    work_dir_->closing().trip();
  }
  slot_freed_.notify_all();
  claiming_.join();
  renewing_.join();
  reporting_.join();
  for (const auto& each : active_) each->work->stop();
  for (const auto& each : active_) each->thread.join();

  // If the server cannot be had now, the folder's next worker does this.
  client::client api(work_dir_->server(), {.retries_for = 1s, .waits_for = 10s});
  best_effort(release_attempts(api, recovered_));
}

status worker::health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

std::size_t worker::begin_draining() {
  {
    const std::lock_guard lock(mutex_);
    stop_claiming_.trip();
  }
  slot_freed_.notify_all();
  return running().size();
}

bool worker::is_drained() const {
  const std::lock_guard lock(mutex_);
  return claims_ended_ && std::ranges::all_of(active_, &active::done);
}

/// Delivers the saved results, and only then ends the attempts that have none.
status worker::release_attempts(client::client& api, bool interrupted) {
  courier results(work_dir_->config().serves);
  for (const std::string& name : STET_TRY(os::list_folder(work_dir_->attempts()))) {
    const fs::path folder = work_dir_->attempts() / name;
    const auto deliver = spool::has_result(folder) ? spool::deliver : spool::deliver_usage;
    status delivered = deliver(api, results, folder);
    if (!delivered && client::is_passing(delivered.failure().code)) return delivered;
    STET_TRY(os::remove_tree(folder));
  }
  v1::ReleaseRequest request;
  request.set_request_id(os::random_hex());
  *request.mutable_worker() = work_dir_->config().serves;
  request.set_interrupted(interrupted);
  STET_TRY(api.call<v1::ReleaseResponse>(request));
  return {};
}

status worker::claim_tasks() {
  client::client::persistence retries = work_dir_->persistence();
  retries.abort = &stop_claiming_;
  client::client api(work_dir_->server(), retries);
  for (status handed = release_attempts(api, false); !handed;
       handed = release_attempts(api, false)) {
    if (!client::is_passing(handed.failure().code) || stop_claiming_.wait(500ms)) return handed;
  }
  recovered_ = true;

  v1::ClaimRequest request;
  *request.mutable_worker() = work_dir_->config().serves;
  request.set_wait_ms(claim_wait_ms);
  while (const std::uint32_t slots = await_free_slots()) {
    if (!has_room()) {
      stop_claiming_.wait(500ms);
      continue;
    }
    request.set_request_id(os::random_hex());
    request.set_slots(slots);
    status claimed = claim(api, request);
    if (claimed) continue;
    if (!stop_claiming_.tripped() || work_dir_->closing().tripped()) return claimed;
    // The claim that draining cut short may have won something, which asking again finds out.
    client::client once(work_dir_->server(),
                        {.retries_for = {}, .waits_for = 5s, .abort = &work_dir_->closing()});
    request.set_wait_ms(0);
    return claim(once, request);
  }
  return {};
}

/// No other worker could take the tasks of a run's own.
bool worker::has_room() const {
  return !work_dir_->config().serves.run().empty() || work_dir_->has_room_for_more();
}

std::size_t worker::slots_in_place_of(std::size_t ended) const {
  if (stop_claiming_.tripped() || !has_room()) return 0;
  const std::size_t busy = running().size();
  return ended - std::min(ended, busy - std::min<std::size_t>(busy, slots()));
}

status worker::claim(client::client& api, const v1::ClaimRequest& request) {
  v1::ClaimResponse won = STET_TRY(api.call<v1::ClaimResponse>(request));
  for (v1::Assignment& each : *won.mutable_assignments()) begin(std::move(each));
  return {};
}

void worker::begin(v1::Assignment assignment) {
  const auto made = std::make_shared<active>(
      std::make_shared<attempt>(*work_dir_, results_, std::move(assignment)));
  const std::lock_guard lock(mutex_);
  // The destructor is going through the attempts, and will hand this one back.
  if (work_dir_->closing().tripped()) return;
  active_.push_back(made);
  made->thread = std::jthread([this, own = made.get()] {
    own->work->run();
    const std::lock_guard done(mutex_);
    own->done = true;
    slot_freed_.notify_all();
  });
}

/// Zero once the worker is draining or stopping.
std::uint32_t worker::await_free_slots() {
  std::unique_lock lock(mutex_);
  slot_freed_.wait(lock, [&] {
    std::erase_if(active_, [](const auto& each) {
      if (each->done) each->thread.join();
      return each->done;
    });
    return stop_claiming_.tripped() || active_.size() < work_dir_->config().slots;
  });
  return stop_claiming_.tripped() ? 0 : work_dir_->config().slots - active_.size();
}

std::vector<std::shared_ptr<worker::active>> worker::running() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<active>> all;
  std::ranges::copy_if(active_, std::back_inserter(all),
                       [](const auto& each) { return !each->done; });
  return all;
}

void worker::renew_leases() {
  client::client api(work_dir_->server(), client::client::until(work_dir_->closing()));
  while (!work_dir_->closing().tripped()) {
    // Its waiting claim shows that it is there, and a fleet's idle heartbeats would add up.
    if (running().empty()) {
      work_dir_->closing().wait(100ms);
      continue;
    }
    v1::HeartbeatRequest request;
    *request.mutable_worker() = work_dir_->config().serves;
    request.set_wait_ms(5000);
    for (const auto& each : running()) {
      if (!each->work->is_stopping()) *request.add_attempts() = each->work->id();
    }
    const auto answer = api.call<v1::HeartbeatResponse>(request);
    if (!answer) {
      work_dir_->closing().wait(1s);
      continue;
    }
    for (const auto& each : running()) {
      for (const v1::AttemptId& id : answer->stop()) {
        if (id.SerializeAsString() == each->work->id().SerializeAsString()) each->work->stop();
      }
    }
  }
}

void worker::report_progress() {
  client::client api(work_dir_->server(), {.retries_for = {}, .abort = &work_dir_->closing()});
  while (!work_dir_->closing().wait(progress_interval)) {
    work_dir_->put_away_expired();
    for (const auto& each : running()) {
      const capture& transcript = each->work->transcript();
      if (transcript.size() == each->reported) continue;
      const auto file = os::open(transcript.path(), O_RDONLY);
      auto data = file ? os::read_at(file->get(), each->reported, mib) : file.failure();
      if (!data) continue;
      v1::ProgressRequest request;
      *request.mutable_attempt() = each->work->id();
      request.set_offset(each->reported);
      request.set_data(*std::move(data));
      request.set_last_line(transcript.last_line());
      if (const auto held = api.call<v1::ProgressResponse>(request)) each->reported = held->size();
    }
  }
}

}  // namespace stet::worker
