#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "actors/dispatch/lane_table.hpp"
#include "actors/dispatch/lease_table.hpp"
#include "actors/dispatch/queue_limiter.hpp"
#include "actors/engine/node.hpp"
#include "actors/runtime/awake_clock.hpp"
#include "projections/task_index.hpp"

namespace stet::actors {

/// Brings tasks and workers together. It only proposes: an editor's event is the one commit of a
/// claim, so an empty claim writes nothing, and all that is held here can be lost and read again.
/// Like an editor's, its answers may run ahead of the log. The dispatcher of the node which owns
/// the dispatch partition serves all teams, with tasks from all partitions.
class dispatcher final : public actor {
 public:
  dispatcher(const node& host, std::vector<v1::LeaseRow> leases,
             const std::vector<projections::lane_key>& waiting, bool succeeds_another);

  /// Ends what has waited long enough, and comes round again by itself.
  void tick();

  void claim(claim_call call);
  void heartbeat(heartbeat_call call);
  void release(release_call call);
  void find_workers(const std::string& team, reply<v1::WorkersResponse> done);
  void find_unattended(const run::state& run, reply<std::vector<std::string>> done);

  /// Answers when the next proposal ends, if one is out, and within a tick. An answer hurries the
  /// log, so one that waits for this shares its sync with the claim of a task that it has freed.
  void linger(reply<void> done);

  /// Follows a change of a run's tasks. It comes before the answer to the command that made it.
  void on_task_index(const stream::key& run, projections::task_index_delta change);

 private:
  using lane_key = projections::lane_key;

  enum class claim_state : std::uint8_t {
    /// It has no proposal out, and may be served or closed.
    waiting,
    /// Editors have its proposals in hand.
    proposed,
    /// Proposed, and its run has got a new command since, which another node's answer may lack.
    outdated,
  };

  struct open_claim {
    claim_call call;
    time_us until = 0;
    claim_state state = claim_state::waiting;
    /// Its worker has left, which it may do in any state.
    bool dismissed = false;

    bool is_waiting() const { return state == claim_state::waiting; }
  };

  time_us now() { return clock_.read(node_.env.now()); }

  /// The quota of the queue whose bounds hold for the lane's next task.
  queue_limiter::quota& quota_for(const lane& task_lane);
  bool can_hand_out(const lane& task_lane);

  /// The lanes of a claim's queues that its worker can serve.
  std::vector<lane*> lanes_for(const claim_call& call);
  /// Serves the claims that wait in a lane, for as long as it has tasks that it may hand out.
  void hand_out(const lane& task_lane);
  /// An attempt of that queue has ended, or has not come about.
  void release_quota(const lane_key& queue, bool from_pool);
  void follow_leases(std::vector<v1::LeaseRow> removed, std::vector<v1::LeaseRow> added);
  /// Ends the tasks of a lane that has lacked a worker for too long.
  void check_gap(lane& task_lane);

  bool takes_over(claim_call& repeat);
  void serve(claim_id id);
  std::vector<v1::ReadyRow> take_ready(const claim_call& call);
  void propose(claim_id id, std::vector<v1::ReadyRow> entries);
  void on_proposed(claim_id id, std::vector<v1::ReadyRow> entries,
                   std::vector<result<answer>> answers);

  bool won_unheard(const claim_call& call, const v1::ReadyRow& entry) const;

  void end_waits();
  void stop_lingering();
  void park(claim_id id);
  void unpark(claim_id id);
  bool must_wait(const open_claim& claim);
  void close(claim_id id, result<assignments> outcome);

  void offer(std::vector<v1::ReadyRow> entries);
  void refill(lane& task_lane);
  void on_refilled(const lane_key& key, const std::string& start,
                   result<projections::page<v1::ReadyRow>> read);

  const node& node_;
  awake_clock clock_;
  lease_table leases_;
  queue_limiter limiter_;
  std::uint64_t teams_version_ = 0;
  const time_us started_;
  /// An idle worker takes up to a lease to leave a frozen node, and may offer what is lacking.
  const time_us knows_all_workers_from_;
  time_us next_gap_check_ = knows_all_workers_from_;
  lane_table lanes_;
  std::map<claim_id, open_claim> claims_;
  /// By team, worker and request id.
  std::unordered_map<std::string, claim_id> by_request_;
  std::set<std::pair<stream::key, claim_id>> waiting_for_run_;
  /// How many claims have proposals out.
  std::size_t proposing_ = 0;
  std::vector<reply<void>> lingering_;
  /// Releases that wait for their workers' proposals, since what those win must be released too.
  std::vector<release_call> deferred_releases_;
  claim_id last_claim_ = 0;
  claim_id last_looked_at_ = 0;
};

}  // namespace stet::actors
