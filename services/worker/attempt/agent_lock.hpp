#pragma once

#include "services/terminal/state_folder.hpp"
#include "services/worker/work_folder.hpp"

namespace stet::worker {

/// The address of the agent in a terminal that is to do an assignment; empty if none is.
std::string terminal_agent(const settings& terms, const v1::Assignment& assignment);

/// One attempt's hold on such an agent, and on its folder.
class seat {
 public:
  /// Waits for its turn. An agent that is still at work on a dead worker's task is cut off first.
  static result<std::unique_ptr<seat>> take(const std::string& address, const os::latch& stop,
                                            time_us deadline);
  ~seat();

  const terminal::berth& place() const { return place_; }

 private:
  seat(terminal::berth place, os::descriptor lock)
      : place_(std::move(place)), lock_(std::move(lock)) {}

  /// Ends a task that the agent has not reported on, which could otherwise end the next.
  void clear() const;

  terminal::berth place_;
  os::descriptor lock_;
};

}  // namespace stet::worker
