#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace stet::os {

/// Counts the callbacks that another thread still holds, so that what they refer to can outlive
/// them. Each keeps a `pass`.
class wait_group {
  struct leave {
    void operator()(wait_group* group) const {
      const std::lock_guard lock(group->mutex_);
      if (--group->passes_ == 0) group->empty_.notify_all();
    }
  };

 public:
  using pass = std::unique_ptr<wait_group, leave>;

  pass enter() {
    const std::lock_guard lock(mutex_);
    ++passes_;
    return pass(this);
  }

  /// Blocks until no pass is left.
  void wait() {
    std::unique_lock lock(mutex_);
    empty_.wait(lock, [&] { return passes_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable empty_;
  std::size_t passes_ = 0;
};

}  // namespace stet::os
