#pragma once

#include <memory>

#include "actors/node.hpp"
#include "actors/watchers.hpp"

namespace stet::actors {

class timekeeper;

/// The actors of one server, over a log, its views and an artifact store.
///
/// Any thread may call it, and nothing blocks. Replies come on any thread, and never before what
/// they tell of is durable.
class engine {
 public:
  struct parts {
    std::unique_ptr<events::event_log> log;
    std::unique_ptr<projections::views> views;
    events::artifact_store& artifacts;
    limits bounds;
    world outside;
    /// Called once if the engine can no longer be trusted. Its owner replaces it with a new one.
    std::function<void(const error&)> on_broken;
  };

  /// Claims every partition and brings the views up to date. Blocks.
  static result<std::unique_ptr<engine>> start(parts given);

  /// Answers all that is still waiting with `unavailable`.
  ~engine();

  /// For reading, and for work on the pool.
  const node& shared() const { return node_; }

  /// Pins the workflow, checks that the trees are stored, and starts the run or attaches to it.
  void start_run(const run::key& run, run::command asked, std::optional<v1::Definition> definition,
                 reply<answer> done);

  void change(const run::key& run, run::command asked, reply<answer> done);

  /// Answers once the run has ended or has an event after `after`, or else after the wait.
  void watch(const run::key& run, std::uint64_t after, std::uint32_t wait_ms,
             reply<run::state> done);
  void find_unattended(const run::state& run, reply<std::vector<std::string>> done) const;

  void claim(claim_call call) const;
  void complete(worker_call<v1::CompleteRequest, v1::CompleteResponse> call) const;
  void heartbeat(heartbeat_call call) const;
  void release(release_call call) const;

  /// Ends long polls that are over and writes the views out. Call it about ten times a second.
  void keep_house();

 private:
  explicit engine(parts given);

  status take_over();
  void on_committed(const run::key& run, const run::state& before, const run::state& after);

  parts parts_;
  std::atomic<bool> closing_ = false;
  runtime runtime_;
  os::thread_pool pool_;
  workflow_cache workflows_;
  watchers watchers_;
  journal journal_;
  node node_;
  address<timekeeper> timekeeper_;
};

}  // namespace stet::actors
