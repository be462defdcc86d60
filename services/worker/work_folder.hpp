#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "os/process.hpp"
#include "services/workspace/checkout.hpp"

namespace stet::worker {

struct settings {
  client::endpoint server;
  /// The queues or the one run that it serves. The id comes from the work folder.
  v1::Worker serves;
  std::uint32_t slots = 8;
  /// The environment that commands start from.
  os::environment env;
  /// Secrets that are not in `env`, by name.
  os::environment secrets;
  /// The credentials in the worker's whole environment, whether or not its commands get them.
  os::environment credentials;
  /// The standing agent that does its `external` tasks, if it works for one.
  std::string agent;
  /// Tells the user of trouble. Any thread may call it.
  std::function<void(const std::string&)> warn;
};

/// A worker's folder, and what its attempts share there. One worker has it at a time, by a lock
/// that lasts until the last of that worker's processes is gone. Safe to use from many threads.
class work_folder {
 public:
  /// Locks and prepares the folder. Returns null if another worker has it.
  static result<std::unique_ptr<work_folder>> acquire(const fs::path& folder, settings config);

  ~work_folder();

  /// Whether the worker with this id has one of the folders in `parent` now.
  static bool is_held_by(const fs::path& parent, const std::string& id);

  const settings& config() const { return config_; }
  const client::endpoint& server() const { return config_.server; }
  int lock() const { return lock_.get(); }

  /// Trips when the worker is to stop.
  os::latch& closing() { return closing_; }

  /// A client's settings for retrying calls until the worker stops.
  client::client::persistence persistence() const;

  /// A folder that holds a link to this program, for the PATH of commands.
  fs::path bin() const { return folder_ / "bin"; }
  fs::path attempts() const { return folder_ / "attempts"; }
  fs::path measurements() const {
    return shares_spares() ? server().local()->measurements() : folder_ / "checkouts/measured";
  }

  /// Of the variables that commands start from, but for those that tell where it was started.
  const std::string& environment_digest() const { return environment_digest_; }

  /// Fails if its disk is full, and then gives up the spares.
  status check_room() const;
  /// Call it when an attempt has run out of space: `has_room_for_more` is then false for a while.
  void note_lack_of_room();
  bool has_room_for_more();

  /// A checkout that no other attempt is using. Only attempts with the same `owner` share one. A
  /// new one is made in the folder `lent`, unless that is empty.
  std::unique_ptr<workspace::checkout> borrow_checkout(const std::string& owner,
                                                       const v1::Assignment& assignment,
                                                       const client::endpoint& server,
                                                       const fs::path& lent);
  void return_checkout(const std::string& owner, std::unique_ptr<workspace::checkout> used);

  /// Makes a spare of a checkout that has been idle for long; `expire_checkouts` shortens that.
  void put_away_expired();
  void expire_checkouts(duration within);

 private:
  struct idle_checkout {
    std::string owner;
    std::unique_ptr<workspace::checkout> checkout;
    time_us expiry = 0;
  };

  work_folder(fs::path folder, settings config, os::descriptor lock);

  /// Only a run's own worker leaves spares behind, and only where an erasure reaches them.
  bool shares_spares() const {
    return !config_.serves.run().empty() && server().local() != nullptr;
  }
  status prepare();
  void fit_slots_to_open_files();

  const fs::path folder_;
  settings config_;
  const std::string environment_digest_;
  const os::descriptor lock_;
  const workspace::spare_store spares_;
  os::latch closing_;

  std::mutex mutex_;
  /// The most recently used first.
  std::list<idle_checkout> idle_;
  std::uint64_t made_ = 0;
  duration backoff_{};
  time_us backoff_until_ = 0;
  bool had_room_ = true;
};

}  // namespace stet::worker
