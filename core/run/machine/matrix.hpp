#pragma once

#include "core/run/transaction.hpp"

/// The state-event matrix: which route an event takes, and what taking it does (docs/workflow.md).
namespace stet::run {

/// An event on its way through the matrix.
struct trigger {
  std::string event;
  /// The row where the search for its cell begins.
  const workflow::state* row = nullptr;
  /// What happened, for the reason of an end that gives none.
  std::string cause;
  /// For a named event: the role that it is sent in, if any, and what comes with it.
  std::string role;
  value data;
  std::string question;
  std::string reason;
  std::string brief;
  /// The attempt that sends it, if a task does.
  std::optional<v1::AttemptId> sender;
  std::vector<v1::Idea> taken;
  /// The agent whose answer it is. Otherwise it is the command's sender's.
  std::optional<v1::Actor> decider;
  /// Whoever is behind its role, if that is known.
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

/// Which state has had all its visits, if the route would enter one that has.
std::optional<std::string> bar_of_visits(const transaction& txn, const workflow::route& route);

/// The deadline and the ceilings of a visit to `state` that begins now.
v1::Transitioned::Entry entry_to(const transaction& txn, const workflow::state& state);
void enter_first_state(transaction& txn);

/// Raises an engine event. With no cell for it the run asks its decider, ends, or waits.
void raise(transaction& txn, const trigger& raised);

}  // namespace stet::run
