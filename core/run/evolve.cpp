#include "core/agent/evolve_terminal.hpp"
#include "core/run/evolution.hpp"

namespace stet::run {
namespace {

void apply_shared_event(const evolution& step) {
  const v1::Event& event = step.event;
  ideas::apply_event(ideas_in(step));
  inbox::apply_event(step);
  // A fork has none of its source's mail or terminals.
  if (!step.state.head->inheriting()) {
    mail::apply_event(step);
    agent::apply_event(step);
  }
  if (event.has_question_answered())
    withdraw_questions(step, &v1::Question::id, event.question_answered().question());
  if (event.has_ideas_received() && step.state.ended()) ideas::send_all_ideas(ideas_in(step));
  using deciding = v1::PlaceRow::Deciding;
  if (event.ideas_received().answers_request() &&
      step.state.place->deciding().step() == deciding::STEP_IDEAS_REQUESTED)
    step.state.place.edit().mutable_deciding()->set_step(deciding::STEP_IDEAS_RECEIVED);
}

void apply_event(const evolution& step) {
  switch (step.event.type_case()) {
    STET_RUN_EVENTS(STET_CASE_APPLY)
    default: return apply_shared_event(step);
  }
}

}  // namespace

void evolve(state& run, const v1::Event& event, stream::index_entries& entries) {
  const evolution step{run, event, entries};
  ideas::unlist_delivered(ideas_in(step));
  stream::apply_envelope(step);
  apply_event(step);
  // What an inherited event had to tell other streams, it told them in the fork's source.
  if (run.head->inheriting()) run.outbox = {};
}

}  // namespace stet::run
