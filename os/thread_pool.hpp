#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/callback.hpp"

namespace stet::os {

/// A few threads for work that blocks. Each job stands for a request in flight, so the limit on
/// those bounds the queue.
class thread_pool {
 public:
  explicit thread_pool(unsigned threads);
  ~thread_pool() { close(); }

  /// After `close` the job is dropped.
  void post(callback<> job);

  /// Waits for the jobs that have begun, and drops the rest.
  void close();

  /// How many jobs wait. Only for a pool with no threads, as the simulator has.
  std::size_t runnable() const { return jobs_.size(); }
  /// Does one waiting job of a pool with no threads, on the caller's thread.
  void step(std::size_t index);

 private:
  void run_jobs();

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<callback<>> jobs_;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace stet::os
