#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "actors/engine/team_directory.hpp"
#include "actors/streams/messages.hpp"
#include "core/run/state.hpp"

namespace stet::actors {

/// Who holds which attempt, until when, and which workers are about. Part of the dispatcher.
/// Renewals are not logged, so a server that starts grants every lease a full term.
class lease_table {
 public:
  lease_table(duration term, const team_directory& teams) : term_(term), teams_(teams) {}

  /// Mirrors a run's change. A worker that waits in a heartbeat hears at once what it should stop.
  void update(std::vector<v1::LeaseRow> removed, std::vector<v1::LeaseRow> added, time_us now);

  void note_claim(const claim_call& call, time_us now);
  void note_departure(const std::string& team, const std::string& worker);
  void heartbeat(heartbeat_call call, time_us now);

  /// Answers heartbeats whose wait is over, and gives the leases that have run out. Each is given
  /// again a second later, unless it has been removed by then.
  std::vector<v1::LeaseRow> sweep(time_us now);

  /// The attempts that a worker holds; only those won by `claim_request`, if one is given.
  std::vector<v1::AttemptId> held_by(const std::string& team, const std::string& worker,
                                     const std::string* claim_request = nullptr) const;

  /// A team's workers that are about, and those of the pool that it shares queues with, by id.
  std::vector<v1::Worker> present(const std::string& team, time_us now) const;

  /// The run's unfinished tasks that no present worker holds or could claim.
  std::vector<std::string> unattended(const run::state& run, time_us now) const;

 private:
  struct lease {
    v1::LeaseRow row;
    time_us expires = 0;
    /// When the task's own time is taken to be up, however alive its worker is.
    time_us overdue = 0;
  };

  struct worker {
    std::string team;
    v1::Worker description;
    time_us seen = 0;
    /// Tells whether it has hung up on its open heartbeat, or else on its latest claim.
    hang_up gone;
    hang_up claim_gone;
    std::unordered_map<std::string, lease> leases;
    std::optional<heartbeat_call> waiting;
    time_us waits_until = 0;
    bool is_listed = false;
  };

  worker& note_presence(const std::string& team, const v1::Worker& description, hang_up gone,
                        time_us now);
  void list_as_busy(worker& record);
  bool is_present(const worker& record, time_us now) const;

  /// Answers the worker's heartbeat if there is something to stop, or `anyway`.
  void answer(worker& record, bool anyway) const;

  duration term_;
  const team_directory& teams_;
  std::unordered_map<std::string, worker> workers_;
  /// The workers that may have a lease or a heartbeat open. A sweep passes over the idle ones.
  std::vector<worker*> busy_;
  time_us next_purge_ = 0;
};

}  // namespace stet::actors
