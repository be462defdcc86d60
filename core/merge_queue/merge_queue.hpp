#pragma once

#include <variant>

#include "core/stream/decision.hpp"
#include "stet/v1/merge_queue.pb.h"

/// The aggregate of one branch's merge queue. It chooses the batches, and bisects one that fails.
/// Its clients do the work in git, and report each step (docs/git.md).
namespace stet::merge_queue {

struct state : stream::state {
  static constexpr stream::kind kind = stream::kind::merge_queue;
  using action = std::variant<v1::QueueStep>;
  using context = stream::context;

  shared_row<v1::MergeQueue> queue;

  static void each_part(auto visit) {
    stream::state::each_part(visit);
    visit('q', &state::queue);
  }
};

/// The runs that the next batch may have: these, or the first few of them.
std::vector<std::string> next_batch(const v1::MergeQueue& queue);

bool is_queued(const v1::MergeQueue& queue, const std::string& run);

/// What a client is to do next in git.
struct chore {
  enum class kind : std::uint8_t {
    none,
    /// Ask git whether the batch has landed.
    settle,
    /// Move the branch to the batch's commit, if it is still where that was proved on.
    move_branch,
    prove,
    begin_batch,
  };
  kind what = kind::none;
  v1::Batch batch;
};

/// For a branch at `tip`. A client on another machine may have made a commit that this one lacks.
chore next_chore(const v1::MergeQueue& queue, const std::string& tip,
                 const std::function<bool(const std::string&)>& has_commit);

/// The fact that holds a run's `Landing`.
std::string landing_key(const std::string& run);

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context);
void evolve(state& current, const v1::Event& event, stream::index_entries& entries);
inline time_us wake_time(const state& /*current*/) { return 0; }

}  // namespace stet::merge_queue
