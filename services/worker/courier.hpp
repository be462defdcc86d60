#pragma once

#include <condition_variable>
#include <functional>

#include "services/client/client.hpp"

namespace stet::worker {

/// Takes results to the server. Those that are ready together go in one call, which also claims a
/// task for each. Safe to use from many threads: the caller that finds the way free makes the call.
class courier {
 public:
  struct claims {
    /// How many tasks to claim in place of so many that have ended.
    std::function<std::size_t(std::size_t ended)> wanted;
    std::function<void(v1::Assignment)> begin;
  };

  explicit courier(const v1::Worker& identity, claims next = {})
      : identity_(identity), next_(std::move(next)) {}

  /// All that the result names must be stored. A failure that `is_passing` leaves it worth another
  /// try; any other is the server's refusal.
  status send(client::client& api, v1::Result result);

 private:
  struct letter {
    v1::Result result;
    bool is_taken = false;
    std::optional<status> answer;
  };

  std::vector<status> call(client::client& api, const std::vector<letter*>& batch) const;

  const v1::Worker& identity_;
  const claims next_;

  std::mutex mutex_;
  std::condition_variable moved_;
  std::vector<letter*> waiting_;
  int calls_ = 0;
};

}  // namespace stet::worker
