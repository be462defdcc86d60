#pragma once

#include <variant>

#include "core/ideas/open_ideas.hpp"

/// The aggregate of a team's queue of ideas. It has those that no run holds.
namespace stet::ideas {

struct state : stream::state {
  static constexpr stream::kind kind = stream::kind::ideas;
  using action = std::variant<stream::tick, stream::receive, stream::delivered, stream::take_in,
                              offer_idea, v1::ChangeIdeaRequest>;
  using context = stream::context;

  open_ideas ideas;
  shared_row<v1::IdeaNumberRow> numbers;

  static void each_part(auto visit) {
    stream::state::each_part(visit);
    visit('i', &state::ideas);
    visit('u', &state::numbers);
  }
};

stream::decision<state> decide(const state& current, const state::action& action,
                               const stream::context& context);
void evolve(state& current, const v1::Event& event, stream::index_entries& entries);
inline time_us wake_time(const state& /*current*/) { return 0; }

}  // namespace stet::ideas
