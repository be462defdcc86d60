#include "core/aggregates.hpp"

#include "base/text.hpp"

namespace stet::aggregates {
namespace {

template <stream::aggregate State>
decision decide_as(const State& state, const typename State::action& action,
                   const stream::context& context, const workflow::model* /*flow*/) {
  stream::decision<State> made = decide(state, action, context);
  return {{std::move(static_cast<stream::outcome&>(made)), {std::move(made.after)}}, {}};
}

decision decide_as(const run::state& state, const run::action& action,
                   const stream::context& context, const workflow::model* flow) {
  if (flow == nullptr) return {{{.verdict = stream::no_such_stream(context.key.id)}, {state}}, {}};
  run::decision made = decide(state, action, {context, *flow});
  return {{std::move(static_cast<stream::outcome&>(made)), {std::move(made.after)}},
          std::move(static_cast<run::consequences&>(made))};
}

}  // namespace

decision decide(const any_state& state, const any_action& action, const stream::context& context,
                const workflow::model* flow) {
  return std::visit(
      [&]<class State>(const State& own) -> decision {
        if (const auto* command = std::get_if<typename State::action>(&action))
          return decide_as(own, *command, context, flow);
        return {{{.verdict = fail(errc::not_found, "the stream `", context.key.id,
                                  "` takes no such request; check the id")},
                 state},
                {}};
      },
      state.held);
}

void evolve(any_state& state, const v1::Event& event, stream::index_entries& entries) {
  std::visit([&](auto& own) { evolve(own, event, entries); }, state.held);
}

time_us wake_time(const any_state& state) {
  return std::visit([](const auto& own) { return wake_time(own); }, state.held);
}

}  // namespace stet::aggregates
