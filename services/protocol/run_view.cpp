#include "services/protocol/run_view.hpp"

namespace stet::run_view {
namespace {

void describe_task(const v1::TaskRow& row, v1::Run::Task& task) {
  task.set_name(row.name());
  task.set_role(row.queued().role());
  task.set_queue(row.queued().queue());
  task.set_external(row.queued().external());
  task.set_status(row.status());
  task.set_visit(row.visit());
  task.set_attempt(row.queued().has_pairing() && !run::is_unfinished(row)
                       ? row.result().end().attempt()
                       : row.attempt().attempt());
  task.set_worker(row.attempt().worker());
  *task.mutable_labels() = row.attempt().labels();
  task.set_artifacts(row.result().artifacts());
  *task.mutable_capabilities() = row.queued().capabilities();
  if (row.has_fan()) *task.mutable_fan() = row.fan();
  task.set_child(row.child().run());
  task.set_started_us(row.started_us());
  task.set_finished_us(run::is_unfinished(row) ? 0 : row.finished_us());
  task.set_reason(run::is_unfinished(row) ? row.abandoned().reason() : row.result().reason());
}

void drop_artifacts(v1::Payload& payload) {
  if (artifact_of(payload) != nullptr) payload.Clear();
}

}  // namespace

void drop_artifacts(v1::Run& run) {
  if (run.has_output()) drop_artifacts(*run.mutable_output());
  if (run.has_request()) drop_artifacts(*run.mutable_request());
  for (v1::Run::Task& each : *run.mutable_tasks()) each.clear_artifacts();
  for (auto* some : {run.mutable_evidence(), run.mutable_references()}) {
    for (v1::Evidence& each : *some) {
      drop_artifacts(*each.mutable_facts());
      drop_artifacts(*each.mutable_samples());
      if (each.has_proof()) drop_artifacts(*each.mutable_proof()->mutable_change());
      if (each.has_comparison()) drop_artifacts(*each.mutable_comparison()->mutable_facts());
    }
  }
}

v1::Run describe_head(const stream::state& state) {
  v1::Run run;
  run.set_id(state.head->id());
  run.set_sequence(state.head->sequence());
  run.set_started_us(state.head->started_us());
  run.set_updated_us(state.head->updated_us());
  run.set_has_letters(state.outbox.size() > 0);
  return run;
}

v1::Run summarize(const run::state& state) {
  const v1::RunStarted& origin = *state.origin;
  const v1::PlaceRow& place = *state.place;
  v1::Run run = describe_head(state);
  run.set_workflow(origin.workflow());
  run.set_state(state.at());
  run.set_subject(place.subject().digest());
  run.set_base(origin.base());
  run.set_definition(state.definition());
  run.set_contract(state.contract());
  *run.mutable_spent() = state.head->spent();
  run.set_parent(origin.lineage().parent());
  run.set_amended(place.has_amendment());
  run.set_pinned(place.pinned_us() != 0);
  *run.mutable_questions() = place.questions();
  *run.mutable_approvals() = place.approvals();
  for (v1::Waiver& each : run::waivers_of(state)) *run.add_waivers() = std::move(each);
  *run.mutable_gaps() = origin.gaps();
  *run.mutable_offers() = origin.offers();
  *run.mutable_labels() = origin.labels();
  run.set_folder(origin.source().folder());
  run.set_own_worker(origin.own_worker());
  run.set_paused(state.paused());
  run.set_cancelling(state.cancelling());
  for (const auto& row : state.visits) (*run.mutable_visits())[row->name()] = row->count();
  if (origin.has_request()) *run.mutable_request() = origin.request();
  if (state.review->has_judgment()) *run.mutable_judgment() = state.review->judgment();
  *run.mutable_failures() = state.review->failures();
  *run.mutable_flakiness() = state.review->flakiness();
  if (place.wait().decision().empty()) *run.mutable_waits_for() = place.wait().named_events();
  run.set_outcome(place.end().outcome());
  run.set_reason(place.end().reason());
  if (place.end().has_output()) *run.mutable_output() = place.end().output();
  *run.mutable_unconfirmed() = place.end().unconfirmed();
  if (origin.has_fork()) *run.mutable_fork() = origin.fork();
  run.set_ended_us(place.ended_us());
  run.set_priority(origin.terms().priority());
  run.set_is_verification(state.is_verification());
  run.set_mends(origin.rework().root());
  run.set_named(origin.named());
  *run.mutable_editors() = place.editors();
  run.set_erased(place.erased());
  if (run.erased()) drop_artifacts(run);
  return run;
}

v1::Run describe(const run::state& state) {
  v1::Run run = summarize(state);
  for (const auto& row : state.evidence) {
    if (!row->outdated()) *run.add_evidence() = row->evidence();
  }
  for (const auto& row : state.references) *run.add_references() = row->evidence();
  // No client reads these, and they are most of the bytes.
  for (auto* some : {run.mutable_evidence(), run.mutable_references()}) {
    for (v1::Evidence& each : *some) {
      if (each.has_proof()) each.mutable_proof()->clear_trials();
    }
  }
  for (const auto& row : state.tasks) describe_task(*row, *run.add_tasks());
  if (run.erased()) drop_artifacts(run);
  return run;
}

}  // namespace stet::run_view
