#include "services/api/handlers/run_view.hpp"

#include "core/run/attempts/assignment.hpp"

namespace stet::api {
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
  task.set_finished_us(row.finished_us());
  task.set_reason(run::is_unfinished(row) ? row.abandoned().reason() : row.result().reason());
}

/// Only the node that hears from the workers knows which are about, and what they last printed. If
/// it cannot say, the run is shown without that.
void ask_dispatching_node(const call_context& call, v1::Run run, reply<v1::Run> done) {
  result<actors::route> way = call.node().owned.route_to(call.node().owned.dispatch_partition());
  if (!way || call.forwarded) {
    done(std::move(run));
    return;
  }
  v1::GetRequest request;
  request.set_run(run.id());
  auto merge = [run = std::move(run),
                done = std::move(done)](result<v1::GetResponse> there) mutable {
    // That node has caught up too, so its whole answer is as good.
    done(there && there->run().sequence() >= run.sequence() ? std::move(*there->mutable_run())
                                                            : std::move(run));
  };
  call.server->peers().call<v1::GetResponse>(*std::move(way), call.team, request,
                                             std::chrono::seconds(1), std::move(merge));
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

void describe(const call_context& call, const run::state& state, reply<v1::Run> done) {
  v1::Run run = describe(state);
  bool has_unfinished = false;
  for (v1::Run::Task& task : *run.mutable_tasks()) {
    const v1::TaskRow* row = state.tasks.find(task.name());
    has_unfinished = has_unfinished || run::is_unfinished(*row);
    if (row->status() == v1::TASK_STATUS_RUNNING) {
      task.set_last_line(call.server->live().last_line(call.team, run::attempt_of(state, *row)));
    }
  }
  if (!has_unfinished) {
    done(std::move(run));
    return;
  }
  if (!call.node().owned.dispatches()) {
    ask_dispatching_node(call, std::move(run), std::move(done));
    return;
  }
  auto mark = [run = std::move(run)](const std::vector<std::string>& names,
                                     reply<v1::Run> next) mutable {
    for (v1::Run::Task& task : *run.mutable_tasks()) {
      task.set_unattended(std::ranges::binary_search(names, task.name()));
    }
    next(std::move(run));
  };
  call.engine->find_unattended(state,
                               then<std::vector<std::string>>(std::move(done), std::move(mark)));
}

}  // namespace stet::api
