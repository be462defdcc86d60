#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "base/callback.hpp"
#include "base/units.hpp"

namespace stet::actors {

/// The long polls that wait for any change of one thing, such as the inbox. Safe to use from many
/// threads.
class notifier {
 public:
  /// `name` must be no other notifier's, so that a cursor from another node or life matches
  /// nothing.
  explicit notifier(std::string name) : name_(std::move(name)) {}

  /// Answers with the present cursor, once that is not `seen` or else at `until`.
  void await(const std::string& seen, time_us until, reply<std::string> done);
  void notify();
  void expire(time_us now);

 private:
  struct waiter {
    time_us until = 0;
    reply<std::string> done;
  };

  std::string cursor() const;

  const std::string name_;
  std::mutex mutex_;
  std::uint64_t changes_ = 0;
  std::vector<waiter> waiting_;
};

}  // namespace stet::actors
