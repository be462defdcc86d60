#pragma once

#include <string>
#include <vector>

#include "core/run/state.hpp"

namespace stet::projections {

/// How a run's entries in the queues and among the leases differ between two of its states.
/// An entry that changed is both removed and added.
struct task_index_delta {
  std::vector<v1::ReadyRow> ready_removed;
  std::vector<v1::ReadyRow> ready_added;
  std::vector<v1::LeaseRow> leases_removed;
  std::vector<v1::LeaseRow> leases_added;
  /// There is a new task for a worker that serves this very run.
  bool commands_ready = false;

  bool empty() const {
    return ready_removed.empty() && ready_added.empty() && leases_removed.empty() &&
           leases_added.empty() && !commands_ready;
  }
};

task_index_delta diff_task_index(const run::state& before, const run::state& after);

/// The tasks of one queue that require the same capabilities wait in one lane, so that none holds
/// up the rest. A lane's name is the queue's, and then each capability after a space.
std::string lane_of(const v1::ReadyRow& entry);

/// Whoever is the worker for a run finds the commands of its descendants in this queue, and where
/// queues are bounded its own too.
std::string family_queue(std::string_view root);

/// An entry's place in its queue: the highest priority first, and then the oldest.
std::string place_in_queue(const v1::ReadyRow& entry);

}  // namespace stet::projections
