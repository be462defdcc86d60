#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/workflow/model.hpp"

/// A workflow as a finite machine. It forgets all values, and so cannot tell whether a guard holds.
/// A *sure* move is one that the right results bring about, whatever the guards say. The others are
/// all that a run might do besides.
namespace stet::analysis {

/// What the evidence about the current subject shows.
enum class proof : std::uint8_t { none, unjudged, passed, failed, withheld };

/// What a run knows of its subject. An edit takes it all away.
struct subject_status {
  proof evidence = proof::none;
  bool judged = false;
  /// A failed claim stands against the subject.
  bool has_failed = false;
  bool approved = false;

  auto operator<=>(const subject_status&) const = default;
};

struct position {
  /// A state with no children.
  const workflow::state* at = nullptr;
  /// The state before, kept only where a route leads `back`.
  const workflow::state* previous = nullptr;
  /// The state's own event has found no cell.
  bool waiting = false;
  subject_status subject;

  auto operator<=>(const position&) const = default;
};

struct move {
  std::string_view event;
  /// Null if the event has no cell, or the engine ends the run in place of its route.
  const workflow::route* route = nullptr;
  /// What is known of the subject when the event comes.
  subject_status subject;
  bool sure = true;
  /// A count, or a person, decides how often it is made.
  bool bounded = false;
  /// It approves work that may be unproved, and then it is closed.
  bool may_be_closed = false;
  /// It takes a mishap or a waiver, or comes only once, so it is no way out to count on.
  bool is_remote = false;
  /// For `timeout`, the state whose time is up.
  const workflow::state* timer = nullptr;

  /// Where it leads, or else the end.
  std::optional<position> next;
  v1::Outcome end = v1::OUTCOME_UNSPECIFIED;
  /// The outermost state that it enters, if it enters any.
  const workflow::state* entered = nullptr;

  bool enters(const workflow::state& state) const {
    return entered != nullptr && next->at->lies_in(state) && state.lies_in(*entered);
  }
};

position first_position(const workflow::model& flow);
std::vector<move> moves_from(const workflow::model& flow, const position& origin);

}  // namespace stet::analysis
