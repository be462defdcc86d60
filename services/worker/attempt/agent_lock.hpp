#pragma once

#include "services/terminal/state_folder.hpp"
#include "services/worker/work_folder.hpp"

namespace stet::worker {

/// The address of the agent in a terminal that is to do an assignment; empty if none is.
std::string terminal_agent(const settings& config, const v1::Assignment& assignment);

/// Ends a role's program, or has a standing agent's start again, and waits for that.
void cut_off(const terminal::state_folder& state_dir);

/// One attempt's exclusive hold on an agent in a terminal, and on its state folder.
class agent_lock {
 public:
  /// Waits for the lock. If the agent is still at work on a dead worker's task, that is aborted.
  static result<std::unique_ptr<agent_lock>> take(const std::string& address, const os::latch& stop,
                                                  time_us deadline);
  ~agent_lock();

  const terminal::state_folder& state_dir() const { return state_dir_; }

 private:
  agent_lock(terminal::state_folder state_dir, os::descriptor lock)
      : state_dir_(std::move(state_dir)), lock_(std::move(lock)) {}

  /// Ends a task that the agent has not reported on, which could otherwise end the next.
  void clear() const;

  terminal::state_folder state_dir_;
  os::descriptor lock_;
};

}  // namespace stet::worker
