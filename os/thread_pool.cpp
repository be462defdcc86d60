#include "os/thread_pool.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::os {

thread_pool::thread_pool(unsigned threads) {
  while (threads_.size() < threads) threads_.emplace_back([this] { run_jobs(); });
}

void thread_pool::post(callback<> job) {
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    jobs_.push_back(std::move(job));
  }
  wake_.notify_one();
}

void thread_pool::close() {
  std::deque<callback<>> dropped;
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    dropped.swap(jobs_);
  }
  wake_.notify_all();
  threads_.clear();
}

void thread_pool::step(std::size_t index) {
  std::swap(jobs_.front(), jobs_.at(index));
  const callback<> job = std::move(jobs_.front());
  jobs_.pop_front();
  job();
}

void thread_pool::run_jobs() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] { return closed_ || !jobs_.empty(); });
    if (closed_) return;
    const callback<> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      job();
    } catch (const std::exception& fault) {
      warn(cat("a background job failed: ", fault.what()));
    }
  }
}

}  // namespace stet::os
