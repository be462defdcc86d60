#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "services/worker/attempt/attempt.hpp"

namespace stet::worker {

/// Claims tasks and carries them out, each on a thread of its own, using only the public API.
///
/// It first delivers what an earlier worker left in its folder, and ends that one's other attempts.
/// When the server is away its tasks go on, and their results wait.
class worker {
 public:
  /// Starts the worker's threads. Returns null if another worker has the folder.
  static result<std::unique_ptr<worker>> start(const fs::path& folder, settings config);

  /// Stops its tasks, waits until their processes are gone, and hands them back with no retry
  /// spent.
  ~worker();

  /// Fails, with the reason, once the worker has given up claiming.
  status health() const;

  /// How many tasks it runs at once: fewer than configured, if it may not open enough files.
  std::uint32_t slots() const { return work_dir_->config().slots; }

  /// Call it while its run waits for a person. It then soon gives up its idle checkouts.
  void expect_long_wait() { work_dir_->expire_checkouts(5s); }

  /// Stops claiming tasks, and returns how many are running.
  std::size_t begin_draining();

  /// Whether claiming has stopped, all tasks have ended, and their results are delivered.
  bool is_drained() const;

 private:
  struct active {
    std::shared_ptr<attempt> work;
    std::jthread thread;
    bool done = false;
    /// How much of its transcript the server holds. For the progress thread alone.
    std::uint64_t reported = 0;
  };

  explicit worker(std::unique_ptr<work_folder> work_dir);

  status release_attempts(client::client& api, bool interrupted);
  status claim_tasks();
  bool has_room() const;
  std::size_t slots_in_place_of(std::size_t ended) const;
  status claim(client::client& api, const v1::ClaimRequest& request);
  void begin(v1::Assignment assignment);
  std::uint32_t await_free_slots();
  std::vector<std::shared_ptr<active>> running() const;
  void renew_leases();
  void report_progress();

  const std::unique_ptr<work_folder> work_dir_;
  courier results_;

  /// Trips when the worker is to drain or to stop.
  os::latch stop_claiming_;

  mutable std::mutex mutex_;
  std::condition_variable slot_freed_;
  std::list<std::shared_ptr<active>> active_;
  status health_;
  /// Whether the attempts in this worker's name are its own by now, and not a dead predecessor's.
  bool recovered_ = false;
  bool claims_ended_ = false;

  std::jthread claiming_;
  std::jthread renewing_;
  std::jthread reporting_;
};

}  // namespace stet::worker
