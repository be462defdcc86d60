#pragma once

#include "core/run/transaction.hpp"

/// Which route an event takes, and what taking it does (docs/workflow.md). A workflow is a matrix:
/// each state is a *row*, and what its `on` lists for one event is a *cell* of routes.
namespace stet::run {

/// An event that is to be routed.
struct trigger {
  std::string event;
  /// The state where the search for a route begins, which goes on through its parents.
  const workflow::state* row = nullptr;
  /// What happened, in words. It is the reason of the run's end, unless the route gives one.
  std::string cause;
  /// For a named event: the role that it is sent in, if any, and what comes with it.
  std::string role;
  value data;
  /// The id of the request that it answers, if any.
  std::string question;
  std::string reason;
  std::string brief;
  /// The attempt that sends it, if a task does.
  std::optional<v1::AttemptId> sender;
  std::vector<v1::Idea> taken;
  /// The deciding agent that it is recorded for. Without one, that is the command's sender.
  std::optional<v1::Actor> decider;
  /// The team member who sends it, if known. One who has edited the work cannot approve it.
  std::string principal;
};

struct choice {
  /// Null if no route is open.
  const workflow::route* route = nullptr;
  std::vector<v1::Check> guards;
  /// Why the last guard could not be evaluated.
  std::string fault;
};

/// The first route whose guard holds, in the row's own cell and then in its parents'.
/// Routes that `admits` turns down are passed over.
choice choose(transaction& txn, const trigger& raised,
              const std::function<bool(const workflow::route&)>& admits);

/// Follows a route, unless a limit, a fault or the guard on `accepted` ends the run instead.
void follow(transaction& txn, const trigger& raised, const choice& chosen);

/// Why the route is closed, if it would enter a state that has had its `max_visits`.
std::optional<std::string> bar_of_visits(const transaction& txn, const workflow::route& route);

/// The deadline and the ceilings of a visit to `state` that begins now.
v1::Transitioned::Entry entry_to(const transaction& txn, const workflow::state& state);
void enter_first_state(transaction& txn, const workflow::state& first);

/// Raises an engine event. With no open route for it, the run asks its decider, ends, or waits.
void raise(transaction& txn, const trigger& raised);

}  // namespace stet::run
