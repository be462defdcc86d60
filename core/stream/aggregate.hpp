#pragma once

#include <concepts>

#include "core/stream/decision.hpp"

namespace stet::stream {

/// An aggregate is a state, its commands, and three pure functions in the state's namespace, which
/// any thread may call. Actors, projections, the audit and the simulator know no more of it.
template <class State>
concept aggregate =
    std::derived_from<State, state> && requires(State current, const typename State::action& action,
                                                const typename State::context& context,
                                                const v1::Event& event, index_entries& entries) {
      { State::kind } -> std::convertible_to<kind>;
      // Judges a command, and changes nothing.
      { decide(current, action, context) } -> std::derived_from<decision<State>>;
      // Applies a recorded event, and never refuses. Recovery runs only this, so a shipped event's
      // effect never changes.
      evolve(current, event, entries);
      // When the stream next needs a `tick`, or zero.
      { wake_time(current) } -> std::same_as<time_us>;
    };

}  // namespace stet::stream
