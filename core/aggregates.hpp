#pragma once

#include "core/agent/standing_agent.hpp"
#include "core/ideas/idea_queue.hpp"
#include "core/merge_queue/merge_queue.hpp"
#include "core/run/decide.hpp"
#include "core/stream/aggregate.hpp"
#include "core/team/team.hpp"
#include "core/track_record/track_record.hpp"

/// The six aggregates, for code that handles a stream whatever its kind.
namespace stet::aggregates {

template <stream::aggregate... States>
struct list_of {
  using state = std::variant<States...>;
  /// The first stands for a command that the stream's kind does not have.
  using action = std::variant<std::monostate, typename States::action...>;
};

using all = list_of<run::state, agent::state, ideas::state, track_record::state, team::state,
                    merge_queue::state>;
static_assert(v1::Part_MAX == v1::PART_MERGE_QUEUE,
              "have some aggregate apply the events of the new part");

/// Calls `visit` with the empty state of a kind of stream.
decltype(auto) with_kind(stream::kind kind, auto visit) {
  switch (kind) {
    case stream::kind::agent: return visit(agent::state());
    case stream::kind::ideas: return visit(ideas::state());
    case stream::kind::track_record: return visit(track_record::state());
    case stream::kind::team: return visit(team::state());
    case stream::kind::merge_queue: return visit(merge_queue::state());
    case stream::kind::run: break;
  }
  return visit(run::state());
}

/// The state of a stream of any kind. Copies are cheap, and share their rows.
struct any_state {
  all::state held;

  static any_state empty(stream::kind kind) {
    return with_kind(kind, [](auto state) { return any_state{std::move(state)}; });
  }

  /// The state as one aggregate's, or as a part that several have. If it has no such, an empty one.
  template <class Part>
  const Part& as() const {
    static const Part none;
    return *std::visit(
        []<class State>(const State& state) -> const Part* {
          if constexpr (std::is_base_of_v<Part, State>)
            return &state;
          else
            return &none;
        },
        held);
  }
  const stream::state* operator->() const { return &as<stream::state>(); }
  const run::state& run() const { return as<run::state>(); }
  /// The stream as the rules of mail and of terminals see it. `flow` is for a run.
  mail::host host(const workflow::model* flow = nullptr) const {
    return std::holds_alternative<run::state>(held) ? run().host(flow)
                                                    : mail::host{as<mail::state>()};
  }
};

/// A command that only one aggregate has converts to this by itself.
using any_action = all::action;

/// A command that several aggregates have, as that of one kind of stream.
template <class Command>
any_action action_for(stream::kind kind, Command command) {
  return with_kind(kind, [&]<class State>(const State& /*empty*/) -> any_action {
    using action = typename State::action;
    if constexpr (std::is_constructible_v<action, std::in_place_type_t<Command>, Command>)
      return action(std::move(command));
    return {};
  });
}

/// Calls `visit` if the action is a `Command`, of whichever aggregate.
template <class Command>
void visit_command(const any_action& action, auto visit) {
  std::visit(
      [&]<class Action>(const Action& own) {
        if constexpr (std::is_constructible_v<Action, std::in_place_type_t<Command>, Command>) {
          if (const auto* command = std::get_if<Command>(&own)) visit(*command);
        }
      },
      action);
}

struct command {
  any_action what;
  stream::envelope envelope;

  /// A run's command, if it is of that type.
  template <class Command>
  Command* find() {
    return std::get_if<Command>(std::get_if<run::action>(&what));
  }
  template <class Command>
  const Command* find() const {
    return std::get_if<Command>(std::get_if<run::action>(&what));
  }
};

/// Whether every team has this stream, so that another log's is merged into it and cannot replace
/// it.
inline bool is_merged(const std::string& id) {
  return id == stream::ideas_id || id == stream::track_record_id ||
         id == mail::stream_for(mail::operator_address);
}

struct decision : stream::decision<any_state>, run::consequences {};

/// These three call the functions of the stream's own aggregate. `flow` is a run's workflow, and
/// null for any other stream.
[[nodiscard]] decision decide(const any_state& state, const any_action& action,
                              const stream::context& context, const workflow::model* flow);
void evolve(any_state& state, const v1::Event& event, stream::index_entries& entries);
time_us wake_time(const any_state& state);

}  // namespace stet::aggregates
