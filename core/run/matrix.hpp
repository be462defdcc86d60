#pragma once

#include "core/run/draft.hpp"

/// The state-event matrix: which route an event takes, and what taking it does.
namespace stet::run {

/// An event on its way through the matrix.
struct trigger {
  std::string event;
  /// The row where the search for its cell begins.
  const workflow::state* row = nullptr;
  /// What happened, for the reason of an end that gives none.
  std::string cause;
  /// For a named event: the role that it is sent in, if any, and its payload.
  std::string role;
  value data;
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
choice choose(draft& to, const trigger& by,
              const std::function<bool(const workflow::route&)>& admits);

/// Follows a route, unless a limit, a fault or the guard on `accepted` ends the run instead.
void follow(draft& to, const trigger& by, const choice& chosen);

void enter_first_state(draft& to);

/// Raises an engine event. With no cell for it the run ends, or waits.
void raise(draft& to, const trigger& by);

}  // namespace stet::run
