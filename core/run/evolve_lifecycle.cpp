#include "base/text.hpp"
#include "base/words.hpp"
#include "core/run/evolution.hpp"

namespace stet::run {

void set_variables(const evolution& step,
                   const google::protobuf::RepeatedPtrField<v1::Variable>& variables) {
  for (const v1::Variable& each : variables) step.state.vars.edit(each.name()) = each;
}

void apply_run_started(const evolution& step, const v1::RunStarted& started) {
  step.state.origin.edit() = started;
  step.head().set_granted(started.lineage().tasks());
  set_variables(step, started.vars());
  for (const std::string& each : started.lineage().editors()) note_author(step, each);
  for (const std::string& each : started.rework().editors()) note_author(step, each);
  if (started.has_rework()) {
    *step.head().mutable_spent() = started.rework().spent();
    step.head().set_transitions(started.rework().transitions());
    step.head().set_tasks(started.rework().tasks());
  }
  for (const v1::Doubt& each : started.lineage().doubts()) add_doubt(step, each);
  if (!started.lineage().failures_below().empty())
    *step.state.review.edit().mutable_failures_below() = started.lineage().failures_below();
  v1::Subject base;
  base.set_digest(started.base());
  adopt_subject(step, base);
}

void apply_run_ended(const evolution& step, const v1::RunEnded& ended) {
  cancel_tasks(step, true);
  step.head().clear_paused_us();
  v1::PlaceRow& place = step.state.place.edit();
  place.clear_wait();
  *place.mutable_end() = ended;
  place.set_ended_us(step.event.time_us());
  place.clear_questions();
  ideas::send_all_ideas(ideas_in(step));
  report_work(step, ended);
  if (step.state.is_child()) report_end(step, ended);
  // A blocked child is its parent's to deal with.
  const bool is_stuck = ended.outcome() == v1::OUTCOME_BLOCKED && !step.state.is_child();
  if (!is_stuck && ended.outcome() != v1::OUTCOME_ESCALATED) return;
  v1::Question& notice = *place.add_questions();
  notice.set_id(stream::event_id(step.head().id(), step.event.sequence()));
  notice.set_kind(v1::Question::KIND_NOTICE);
  notice.set_run(step.head().id());
  notice.set_workflow(step.state.origin->workflow());
  notice.set_state(step.state.at());
  notice.set_visit(step.state.visit());
  notice.set_subject(place.subject().digest());
  notice.set_summary(cat(word(ended.outcome()), ": ", ended.reason()));
  notice.add_options()->set_name("dismiss");
  notice.set_asked_us(step.event.time_us());
}

void apply_run_erased(const evolution& step, const v1::RunErased& erased) {
  step.state.place.edit().set_erased(true);
  v1::Event noted;
  noted.set_time_us(step.event.time_us());
  noted.mutable_run_erased()->set_with_descendants(erased.with_descendants());
  step.entries.push_back({"", noted.SerializeAsString(), stream::index::erasures});
}

void apply_run_paused(const evolution& step, const v1::RunPaused& /*paused*/) {
  if (step.head().paused_us() == 0) step.head().set_paused_us(step.event.time_us());
  steer_children(step, v1::Letter::STEER_PAUSE);
}

void apply_run_resumed(const evolution& step, const v1::RunResumed& /*resumed*/) {
  steer_children(step, v1::Letter::STEER_RESUME);
  if (step.head().paused_us() == 0) return;
  const time_us paused_for = step.event.time_us() - step.head().paused_us();
  step.head().clear_paused_us();
  const auto put_off = [&](auto& timed) {
    if (timed.deadline_us() != 0) timed.set_deadline_us(timed.deadline_us() + paused_for);
  };
  std::ranges::for_each(*step.state.place.edit().mutable_path(), put_off);
  std::ranges::for_each(*step.state.place.edit().mutable_questions(), put_off);
  const table<v1::TaskRow> before = step.state.tasks;
  for (const auto& task : before) {
    if (awaits_child(*task)) put_off(*step.state.tasks.edit(task->name()).mutable_child());
  }
}

void apply_cancel_requested(const evolution& step, const v1::CancelRequested& cancel) {
  if (!step.state.place->has_cancel()) *step.state.place.edit().mutable_cancel() = cancel;
  cancel_tasks(step, false);
  steer_children(step, v1::Letter::STEER_CANCEL);
  step.state.place.edit().clear_questions();
}

void apply_run_yielded(const evolution& step, const v1::RunYielded& yielded) {
  step.head().set_yielded(!yielded.over());
}

}  // namespace stet::run
