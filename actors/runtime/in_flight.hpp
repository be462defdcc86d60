#pragma once

#include <memory>
#include <mutex>

#include "base/callback.hpp"

namespace stet::actors {

/// The work that may have found an artifact in the store, and has yet to commit the event that
/// names it. A sweep waits for that work, however long it takes. Safe to use from many threads.
class in_flight {
 public:
  /// Held from before the first look at the store until the commit is with the journal.
  using pass = std::shared_ptr<const void>;

  pass enter() {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  /// For work that lasts until it is answered.
  template <class T>
  reply<T> holding(reply<T> done) {
    return [own = enter(), done = std::move(done)](result<T> answer) mutable {
      done(std::move(answer));
    };
  }

  /// Answers, on any thread, once every pass that has been given so far is gone.
  void after_all(reply<void> done) {
    std::shared_ptr<generation> last;  // It is let go once the lock is free.
    const std::lock_guard lock(mutex_);
    last = std::exchange(current_, std::make_shared<generation>());
    last->done = std::move(done);
    last->next = current_;
  }

 private:
  struct generation {
    reply<void> done;
    /// So that none ends before an earlier one.
    std::shared_ptr<generation> next;

    ~generation() { done({}); }
  };

  std::mutex mutex_;
  std::shared_ptr<generation> current_ = std::make_shared<generation>();
};

}  // namespace stet::actors
