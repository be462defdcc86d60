#pragma once

#include <memory>

#include "actors/engine/agent_presence.hpp"
#include "actors/engine/node.hpp"
#include "actors/engine/notifier.hpp"
#include "actors/engine/watchers.hpp"
#include "projections/replay.hpp"
#include "stet/v1/history_api.pb.h"

namespace stet::actors {

class follower;
class peers;
class timekeeper;

/// The actors of one node, over a log, its views and an artifact store, for as long as the node has
/// one set of partitions. It writes those, and follows the rest.
///
/// Any thread may call it, and nothing blocks. Replies come on any thread, and never before what
/// they tell of is durable. The caller takes a stream's changes to the owner of its partition, and
/// a worker's calls to the node that dispatches. Any node reads, once its `read_barrier` says that
/// it is current.
class engine {
 public:
  struct parts {
    events::event_log& log;
    projections::views& views;
    storage::artifact_store& artifacts;
    limits bounds;
    environment env;
    /// This node's name, by which the others reach it, and what it has just been assigned.
    std::string name;
    std::vector<std::uint32_t> partitions;
    actors::peers& peers;
    /// Called once if the engine can no longer be trusted. Its owner replaces it with a new one.
    std::function<void(const error&)> on_broken;
    /// Other nodes may write the log too.
    bool shares_log = false;
    /// Told of each durable commit to this node's partitions. It must not block.
    std::function<void(const projections::update&)> observer;
    /// The engine has no threads. Its owner steps its runtime and its pool, and calls `follow`.
    bool is_stepped = false;
  };

  /// Writes an epoch marker to each of its partitions, and brings the views up to date. Blocks.
  static result<std::unique_ptr<engine>> start(parts components);

  /// Lets go of the log and of writing the views, so that the next engine can start.
  void halt(const error& reason);

  /// Waits for the work on its pool, which may take long, and answers all that is still waiting
  /// with `unavailable`.
  ~engine();

  /// What the actors share, for reading and for work on the pool.
  const node& shared() const { return node_; }

  /// Finds the team's workers, which may be known to another node, for the plan check.
  using survey = std::function<void(reply<v1::WorkersResponse>)>;

  /// Pins the workflow, checks that the trees are stored, and starts the run or attaches to it.
  void start_run(const stream::key& run, aggregates::command command,
                 std::optional<v1::Definition> definition, reply<answer> done, survey workers = {});

  /// Pins the run's workflow with the files of an `amendment`, and has the run go by that.
  void amend(const stream::key& run, aggregates::command command, v1::Definition amendment,
             reply<answer> done);

  void change(const stream::key& key, aggregates::command command, reply<answer> done);

  /// Answers once the stream has ended or has an event after `after_sequence`, or else after the
  /// wait.
  void watch(const stream::key& key, std::uint64_t after_sequence, std::uint32_t wait_ms,
             reply<aggregates::any_state> done);
  /// Answers once a stream's state meets a test, or else after the wait. A stream that is no run's
  /// need not have begun.
  void await(const stream::key& key, std::function<bool(const aggregates::any_state&)> is_met,
             std::uint32_t wait_ms, reply<aggregates::any_state> done);

  actors::agent_presence& presence() { return presence_; }

  /// Answers with a cursor for the inbox, once that is not `seen` or else after the wait.
  void watch_inbox(const std::string& seen, std::uint32_t wait_ms, reply<std::string> done);
  void find_workers(const std::string& team, reply<v1::WorkersResponse> done) const;
  void find_unattended(const run::state& run, reply<std::vector<std::string>> done) const;

  void claim(claim_call call) const;
  void complete(worker_call<v1::CompleteRequest, v1::CompleteResponse> call) const;
  void heartbeat(heartbeat_call call) const;
  void release(release_call call) const;

  /// Adds what this log lacks of a stream's history.
  void migrate(const stream::key& key, v1::Blob history, reply<v1::MigrateResponse> done);

  /// Makes `run` a fork, or finishes making it. `command` is a `start` that describes its worker.
  void fork(const stream::key& run, v1::ForkRequest request, aggregates::command command,
            reply<answer> done);

  /// Removes the artifacts that only erased runs name.
  void sweep(const std::string& team, reply<v1::SweepResponse> done);

  /// Answers once this node's directory has all that any node had acknowledged before the call.
  void refresh_directory(reply<void> done);
  /// Answers once no node goes by an older directory than this one has now.
  void await_directories(reply<void> done) const;

  /// Ends long polls that are over, writes the views out, and sees that the log is still there.
  /// Call it about ten times a second.
  void keep_house();

  /// For a stepped engine: applies some of what other nodes have written.
  void follow();

 private:
  explicit engine(parts components);

  status take_over();
  status expect_agents();
  status fill_directory();
  result<projections::replay> begin_epochs_and_catch_up();
  void on_committed(const projections::update& made);
  void on_advanced(const projections::positions& reached);
  void on_broken(const error& reason);
  void tend_store_if_due();
  void end_disowned_agents();

  parts parts_;
  std::atomic<bool> closing_ = false;
  std::atomic<bool> probing_ = false;
  std::chrono::steady_clock::time_point next_probe_;
  const time_us started_ = parts_.env.now();
  std::atomic<time_us> store_tended_ = 0;
  actors::in_flight in_flight_;
  /// The callbacks that the log and the peers hold.
  os::wait_group pending_calls_;
  runtime runtime_;
  os::thread_pool pool_;
  /// One sweep at a time, and none in the way of results.
  os::thread_pool sweeper_{parts_.is_stepped ? 0U : 1U};
  workflow_cache workflows_;
  watchers watchers_;
  actors::agent_presence presence_;
  notifier inbox_notifier_{parts_.env.entropy()};
  ownership owned_;
  team_directory teams_{parts_.shares_log};
  journal journal_;
  read_barrier read_barrier_;
  node node_;
  address<timekeeper> timekeeper_;
  std::unique_ptr<follower> follower_;
};

}  // namespace stet::actors
