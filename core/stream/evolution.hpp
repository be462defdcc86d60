#pragma once

#include "core/stream/artifact_references.hpp"
#include "core/stream/state.hpp"
#include "stet/v1/events.inc"

namespace stet::stream {

/// One event, as it is being applied to one state.
template <class State>
struct evolution {
  State& state;
  const v1::Event& event;
  index_entries& entries;

  v1::HeadRow& head() const { return state.head.edit(); }

  template <class Base>
    requires std::is_base_of_v<Base, State>
  operator evolution<Base>() const {
    return {state, event, entries};
  }
};

/// What any event does to any stream: it moves the head, is indexed, and leaves its receipt.
void apply_envelope(const evolution<state>& step);
/// Lists what an event names, so that no sweep removes it.
void index_references(const std::vector<reference>& named, index_entries& entries);

/// Puts a letter in the outbox. It follows from the event that is being applied, so none can be
/// lost.
v1::Letter& write_letter(const evolution<state>& step, const std::string& recipient,
                         const std::string& task = "");

}  // namespace stet::stream

// Each part declares `apply_NAME` for all of its events in the schema, and calls them from a switch
// on `step.event`. So an event that nothing applies fails to link.
#define STET_DECLARE_APPLY(Type, field) void apply_##field(const evolution&, const v1::Type&);
#define STET_CASE_APPLY(Type, field) \
  case v1::Event::k##Type: return apply_##field(step, step.event.field());
