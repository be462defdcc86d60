#pragma once

#include <atomic>

#include "base/units.hpp"
#include "os/files.hpp"

namespace stet::os {

/// A flag that is set once, and that `poll` can wait for beside sockets and pipes.
class latch {
 public:
  latch();

  /// Sets the flag. It is safe in a signal handler.
  void trip();
  bool tripped() const { return tripped_; }

  /// Sleeps, unless it trips first. Gives whether it has tripped.
  bool wait(duration patience) const;

  /// A descriptor that is readable once the latch has tripped.
  int file() const { return event_.get(); }

 private:
  descriptor event_;
  std::atomic<bool> tripped_ = false;
};

/// From the first call on, SIGINT, SIGTERM and SIGHUP trip this latch. A second SIGINT kills.
latch& interruption();

/// Whether the one signal that has come to `interruption` was a SIGTERM.
bool was_only_asked_to_end();

}  // namespace stet::os
