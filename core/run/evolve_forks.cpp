// A fork begins with a copy of its source's events, and so with the very state that that had.

#include "core/run/applier.hpp"
#include "core/run/doubts.hpp"
#include "core/workflow/model.hpp"

namespace stet::run {

/// What the event has told other streams, it has told them already.
void applier::inherit() {
  const bool is_operating = event_.type_case() >= v1::Event::kMailSent;
  if (!is_operating) apply_type();
  run_.outbox = {};
}

void applier::on(const v1::RunForked& forked) {
  const bool is_amended = run_.place->has_amendment() ||
                          run_.contract() != forked.origin().contract() || !forked.claims().empty();
  // The fork of a child is none, and no longer knows its workflow by a path.
  for (const v1::Doubt& each : std::exchange(*run_.review.edit().mutable_doubts(), {})) {
    add_doubt(
        make_doubt(each.file() == run_.origin->lineage().file() ? "" : each.file(), each.task()));
  }
  for (const v1::Doubt& each : forked.doubts()) add_doubt(each);
  run_.review.edit().clear_unstopped();
  head_.clear_at_ceiling();
  run_.origin.edit() = forked.origin();
  set(forked.origin().vars());
  head_.set_started_us(event_.time_us());
  head_.clear_paused_us();
  head_.clear_yielded();
  head_.clear_granted();
  head_.clear_wanted();
  run_.ideas = {};
  run_.tracks = {};
  adopt(forked.subject());
  forget(forked.claims(), forked.evidence());
  if (!forked.claims().empty()) run_.review.edit().clear_judgment();
  for (const v1::Failure& each : forked.failures_below())
    keep_latest(*run_.review.edit().mutable_failures_below(), each);

  v1::PlaceRow& place = run_.place.edit();
  *place.mutable_path() = forked.path();
  *place.mutable_approvals() = forked.approvals();
  place.set_previous(forked.previous());
  place.clear_amendment();
  if (is_amended) {
    place.mutable_amendment()->set_definition(forked.origin().definition());
    place.mutable_amendment()->set_contract(forked.origin().contract());
  }
  place.clear_wait();
  place.clear_questions();
  place.clear_deciding();

  for (const auto& row : table(run_.tasks)) {
    // A fan, or a plan, goes on from the parts that it has finished.
    const bool has_parts = row->status() == v1::TASK_STATUS_JOINING && !row->has_child();
    if (is_unfinished(*row) && !has_parts) put_back(row->name());
  }
  for (const names* some : {&forked.again(), &forked.dropped()}) {
    for (const std::string& task : *some) {
      put_back(task);
      const table<v1::TaskRow> before = run_.tasks;
      for (const auto& element : before.starting_with(task + "[")) {
        if (element->in_doubt()) run_.tasks.edit(task).set_in_doubt(true);
        run_.tasks.erase(element->name());
      }
    }
  }
  for (const std::string& task : forked.dropped()) run_.tasks.erase(task);
}

/// The scheduler begins a cancelled task anew. Its latest result stays.
void applier::put_back(const std::string& task) {
  v1::TaskRow& row = run_.tasks.edit(task);
  if (is_unfinished(row) && !row.has_fan())
    head_.set_tasks(head_.tasks() - std::min(head_.tasks(), 1 + row.child().granted()));
  row.set_status(v1::TASK_STATUS_CANCELLED);
  row.clear_child();
  row.clear_fan();
}

}  // namespace stet::run
