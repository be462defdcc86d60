#pragma once

#include "core/merge_queue/merge_queue.hpp"
#include "services/cli/commands/git/run_change.hpp"
#include "services/cli/commands/git/verification_request.hpp"
#include "services/workspace/branch.hpp"

namespace stet::cli {

/// Does in git what a merge queue needs next, and reports it. It keeps nothing that it cannot make
/// again, so any number may drive one queue, and one may take over wherever another has died.
class queue_driver {
 public:
  queue_driver(client::client& api, const start_options& options, const workspace::repository& home,
               const workspace::branch& target);

  const std::string& queue() const { return queue_; }

  status add(const std::string& run);
  status withdraw(const std::string& run);

  /// Drives the queue until all of these runs have left it. A rework goes by its first run.
  result<std::vector<v1::Landing>> drive(const std::vector<std::string>& runs);

  result<const run_change*> change(const std::string& run);

 private:
  /// The run whose work a queued change has.
  std::string work_of(const std::string& run) const;
  result<value::map> inputs_of(const std::string& run);
  status report(v1::QueueStep step);
  merge_queue::chore next_chore(const std::string& tip) const;
  status advance();
  status settle(const v1::Batch& batch, const std::string& tip);
  status move_branch(const v1::Batch& batch);
  status begin_batch(const std::string& tip);
  status refuse_first(const std::string& reason, bool conflicts);
  result<v1::StartRequest> prepare_proof(const v1::Batch& batch);
  status prove(const v1::Batch& batch);
  status show_news();
  std::vector<v1::Landing> explained_landings();

  client::client& api_;
  const start_options& options_;
  const workspace::repository& home_;
  const workspace::branch& target_;
  change_reader reader_;
  const std::string queue_;
  v1::GetQueueResponse seen_;
  std::optional<std::uint64_t> shown_;
  std::map<std::string, run_change> changes_;
  /// The request that was prepared for the latest batch of its own.
  v1::StartRequest prepared_;
};

}  // namespace stet::cli
