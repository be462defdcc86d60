#pragma once

#include "core/authority/sender.hpp"
#include "core/run/machine/matrix.hpp"

/// Named events: who may send one, and when it is ignored (docs/workflow.md).
namespace stet::run {

status send_signal(transaction& txn, const signal& command);
/// Whether the run can take a move now, and from this sender.
status check_movable(const transaction& txn, const std::optional<v1::AttemptId>& sender);
/// Refuses a move that was made with another subject in view: the one that is `named`, by its first
/// digits, or that a task was given.
status check_subject(const state& run, const std::string& named,
                     const std::optional<v1::AttemptId>& task = {});
authority::sender sender_of(const transaction& txn, const std::optional<v1::AttemptId>& task);
/// What would come of a named event.
struct opening {
  choice chosen;
  /// Why it is not open, if it is not.
  std::string bar;
  bool forbidden = false;
};
/// Finds the route that an event would take, and sets `raised.role`. It records no event.
opening open_way(transaction& txn, trigger& raised, const authority::sender& sender);
status send_event(transaction& txn, trigger raised, const authority::sender& sender);
/// Follows the route that `open_way` has found open.
void go_through(transaction& txn, const trigger& raised, const opening& way);
/// Records that an event was refused, and gives the refusal.
status ignore(transaction& txn, const std::string& event, const opening& closed);

}  // namespace stet::run
