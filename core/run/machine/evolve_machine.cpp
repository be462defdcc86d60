#include "base/text.hpp"
#include "core/run/evolution.hpp"

namespace stet::run {
namespace {

/// Not at the run's start, since its base is measured like any other's.
void carry_over(const evolution& step, const v1::Rework& rework) {
  set_variables(step, rework.vars());
  for (const v1::Rework::Visits& each : rework.visits())
    step.state.visits.edit(each.state()).set_count(each.count());
  for (const v1::Rework::Conversation& each : rework.conversations())
    *step.state.sessions.edit(each.role()).mutable_session() = each.session();
  for (const v1::TaskFinished& each : rework.results()) {
    v1::TaskRow& row = step.state.tasks.edit(each.task());
    row.set_status(each.status());
    row.set_visit(each.visit());
    *row.mutable_result() = each;
  }
}

void enter(const evolution& step, const v1::Transitioned& move) {
  v1::PlaceRow& place = step.state.place.edit();
  if (!move.from().empty()) step.head().set_transitions(step.head().transitions() + 1);
  if (move.from() != move.to()) place.set_previous(move.from());
  auto& path = *place.mutable_path();
  while (path.size() > static_cast<int>(move.kept())) path.RemoveLast();
  for (auto& entry : path) {
    if (entry.state() == move.timed_out()) entry.clear_deadline_us();
    if (entry.state() != move.overspent()) continue;
    entry.clear_usd_ceiling();
    entry.clear_token_ceiling();
  }
  for (const auto& entry : move.entered()) {
    *path.Add() = entry;
    v1::VisitsRow& visits = step.state.visits.edit(entry.state());
    visits.set_count(visits.count() + 1);
  }
  if (move.from().empty()) carry_over(step, step.state.origin->rework());
}

}  // namespace

void apply_transitioned(const evolution& step, const v1::Transitioned& move) {
  cancel_tasks(step, true);
  set_variables(step, move.set());
  step.head().clear_yielded();
  v1::PlaceRow& place = step.state.place.edit();
  place.clear_wait();
  place.clear_questions();
  *place.mutable_event_data() = move.data();
  if (move.has_brief() || place.has_brief()) *place.mutable_brief() = move.brief();
  const v1::Actor& by = step.event.by();
  place.set_effects_allowed(move.approves() && by.kind() == v1::Actor::KIND_USER);
  if (move.approves() && !by.role().empty() &&
      std::ranges::count(place.approvals(), by.role()) == 0)
    place.add_approvals(by.role());
  if (auto& approvals = *place.mutable_approvals(); move.withdraws())
    approvals.erase(std::ranges::remove(approvals, by.role()).begin(), approvals.end());
  *place.mutable_taken() = move.taken();
  for (const v1::Idea& idea : move.taken()) ideas::note_idea(ideas_in(step), idea);
  if (!move.question().empty() && by.kind() != v1::Actor::KIND_ENGINE) {
    v1::ReviewRow::Decision made;
    made.set_state(move.from());
    made.set_role(by.role());
    made.set_event(move.event());
    made.set_reason(clip(move.reason(), 500));
    made.set_brief(clip(move.brief().text(), 500));
    keep_latest(*step.state.review.edit().mutable_decisions(), made);
  }
  if (!move.entered().empty()) enter(step, move);
}

void apply_wait_began(const evolution& step, const v1::WaitBegan& wait) {
  cancel_tasks(step, true);
  step.head().clear_yielded();
  *step.state.place.edit().mutable_wait() = wait;
  step.state.place.edit().clear_deciding();
}

void apply_error_raised(const evolution& step, const v1::ErrorRaised& raised) {
  v1::Judgment& latest = *step.state.review.edit().mutable_judgment();
  latest.Clear();
  *latest.add_findings() = raised.finding();
  latest.set_feedback(raised.feedback());
}

// Its receipt is all that it leaves.
void apply_signal_ignored(const evolution& /*step*/, const v1::SignalIgnored& /*ignored*/) {}

}  // namespace stet::run
