#pragma once

#include <variant>

#include "core/inbox/notices.hpp"

/// The aggregate of a team's track record: what ended runs tell of their agents, and its draws for
/// a second review.
namespace stet::track_record {

struct state : inbox::state {
  static constexpr stream::kind kind = stream::kind::track_record;
  using action =
      std::variant<stream::receive, stream::take_in, inbox::respond, v1::SetReviewsRequest>;
  using context = stream::context;

  table<v1::TrackRow> tracks;
  shared_row<v1::ReviewsSet> reviews;

  static void each_part(auto visit) {
    inbox::state::each_part(visit);
    visit('x', &state::tracks);
    visit('y', &state::reviews);
  }
};

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context);
void evolve(state& current, const v1::Event& event, stream::index_entries& entries);
inline time_us wake_time(const state& /*current*/) { return 0; }

}  // namespace stet::track_record
