#pragma once

#include "actors/streams/stream_actor.hpp"
#include "core/ideas/merge_and_rank.hpp"

namespace stet::actors {

/// The actor of a team's queue of ideas. Runs send it the ideas that they leave, and ask it for
/// those that their deciders take, so each is given out once. core/ideas/idea_queue.cpp has its
/// rules.
class idea_queue final : public stream_actor {
 public:
  using stream_actor::stream_actor;

  /// The open ideas that a deciding agent is shown. It reads the views, on any node, and so blocks.
  static result<std::vector<v1::Idea>> best_ideas(const node& host, const std::string& team) {
    constexpr std::size_t most_shown = 20;
    return ideas::best_of(
        STET_TRY(host.views.state_of<ideas::state>({team, stream::ideas_id})).ideas, most_shown);
  }
};

}  // namespace stet::actors
