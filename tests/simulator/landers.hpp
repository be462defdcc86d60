#pragma once

#include "core/merge_queue/merge_queue.hpp"
#include "tests/simulator/cluster.hpp"

namespace stet::simulator {

/// A branch, a person who pushes to it, and the clients that land changes on it through its queue.
/// The changes stand for accepted runs, and a proof is a look at what a commit has.
class landers {
 public:
  explicit landers(cluster& on);

  bool are_done() const { return is_idle_ && unqueued_ == 0; }
  /// At rest: the log and git must agree on every change.
  void check();

 private:
  struct commit {
    std::string parent;
    std::vector<std::string> changes;
  };

  void queue_change(const std::string& run, bool may_withdraw);
  void look(std::uint64_t client);
  void work(std::uint64_t client, const merge_queue::state& seen, const std::string& tip);
  v1::QueueStep begin_batch(std::uint64_t client, const v1::MergeQueue& queue,
                            const std::string& tip);
  void move_branch(const v1::Batch& batch);
  bool descends_from(std::string commit, const std::string& ancestor) const;
  bool has(const std::string& commit, const std::string& change) const;
  bool passes(const std::string& commit) const;
  void report(const v1::QueueStep& step, const cluster::answered& then = {});

  cluster& cluster_;
  stage& stage_;
  const std::string queue_ = stream::id_of_merge_queue("main");
  std::vector<std::string> runs_;
  std::map<std::string, commit> commits_ = {{"root", {}}};
  std::string tip_ = "root";
  /// The client in whose clone each commit was made. The others lack it until it is pushed.
  std::map<std::string, std::uint64_t> makers_;
  std::size_t unqueued_ = 0;
  std::set<std::string> withdrawn_;
  bool is_idle_ = true;
};

}  // namespace stet::simulator
