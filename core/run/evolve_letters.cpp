// A letter is no event of its own: it follows from the one that causes it, so none can be lost.

#include "base/text.hpp"
#include "core/run/applier.hpp"
#include "core/run/doubts.hpp"
#include "core/value/spend.hpp"

namespace stet::run {

// Later events name a letter, so its name is part of the log's format: the event, the recipient,
// and how many that event has written to it before.
v1::Letter& applier::write_to(const std::string& run, const std::string& task) {
  const std::string stem = cat(sortable(event_.sequence()), " ", run, " ");
  v1::Letter& letter = run_.outbox.edit(stem + sortable(run_.outbox.starting_with(stem).size(), 3));
  letter.set_to(run);
  letter.set_task(task);
  return letter;
}

v1::Letter& applier::write_to_parent() {
  return write_to(run_.origin->lineage().parent(), run_.origin->lineage().task());
}

void applier::steer_children(v1::Letter::Steer how) {
  for (const auto& task : run_.tasks) {
    if (awaits_child(*task)) write_to(task->child().run()).set_steer(how);
  }
}

void applier::on(const v1::ChildStarted& started) {
  v1::TaskRow& row = row_for(started.task(), started.visit());
  row.set_status(v1::TASK_STATUS_JOINING);
  row.set_started_us(event_.time_us());
  v1::TaskRow::Child& child = *row.mutable_child() = {};
  child.set_run(started.run());
  child.set_call(started.call());
  child.set_granted(started.lineage().tasks());
  child.set_deadline_us(started.deadline_us());
  head_.set_tasks(head_.tasks() + 1 + child.granted());
  if (started.has_effects()) {
    v1::ReviewRow::Unstopped& noted = *run_.review.edit().add_unstopped();
    noted.set_run(started.run());
    noted.set_task(started.task());
    noted.set_visit(started.visit());
  }

  const v1::RunStarted& origin = *run_.origin;
  v1::Letter::Start& start = *write_to(started.run()).mutable_start();
  *start.mutable_child() = started;
  start.set_definition(origin.definition());
  // The child would take an edit of protected files for its honest base.
  const v1::Subject& subject = run_.place->subject();
  start.set_subject(subject.mended().empty() ? subject.digest() : subject.mended());
  if (origin.has_source()) *start.mutable_source() = origin.source();
  start.set_own_worker(origin.own_worker());
  start.set_tended(origin.tended());
  *start.mutable_offers() = origin.offers();
  *start.mutable_labels() = origin.labels();
  if (!origin.has_terms()) return;
  *start.mutable_terms() = origin.terms();
  start.mutable_terms()->clear_ceiling();
}

/// A child that has reported gives back the tasks that it did not have. Any other is to stop.
void applier::part_with_child(const v1::TaskRow& row, const v1::TaskFinished& finished) {
  if (finished.child().subject().empty()) {
    write_to(row.child().run()).set_steer(v1::Letter::STEER_CANCEL);
    return;
  }
  const std::uint64_t granted = row.child().granted();
  head_.set_tasks(head_.tasks() - (granted - std::min(granted, finished.child_tasks())));
  const v1::ChildWork& work = finished.child();
  for (const std::string& each : work.editors()) note_editor(each);
  memos_.push_back({child_key(work.subject(), work.base()), work.SerializeAsString()});
  if (work.subject() != work.base())
    memos_.push_back({child_key(work.subject(), ""), work.SerializeAsString()});
  if (work.failures().empty()) return;
  memos_.push_back({call_key(row.child().call()), work.SerializeAsString()});
  for (v1::Failure each : work.failures()) {
    each.add_calls(row.child().call());
    keep_latest(*run_.review.edit().mutable_failures_below(), each);
  }
}

void applier::report_end(const v1::RunEnded& ended) {
  v1::Letter::Report& report = *write_to_parent().mutable_report();
  *report.mutable_end() = ended;
  *report.mutable_work() = work_of(run_);
  report.set_tasks(head_.tasks());
  *report.mutable_stopped() = stop_of(run_);
}

void applier::on(const v1::Spent& spent) {
  add_to(*head_.mutable_spent(), spent.spend());
  note_spending(spent);
  note_in_accounts(spent);
  if (run_.is_child()) *write_to_parent().mutable_spent() = spent.spend();
}

void applier::on(const v1::TasksWanted& wanted) {
  if (wanted.task().empty()) {
    head_.set_wanted(wanted.total());
    write_to_parent().set_tasks_wanted(wanted.total());
  } else {
    run_.tasks.edit(wanted.task()).mutable_child()->set_wanted(wanted.total());
  }
}

void applier::on(const v1::TasksGranted& granted) {
  if (granted.task().empty()) {
    head_.set_granted(granted.total());
    return;
  }
  v1::TaskRow::Child& child = *run_.tasks.edit(granted.task()).mutable_child();
  head_.set_tasks(head_.tasks() + (granted.total() - child.granted()));
  child.set_granted(granted.total());
  write_to(child.run()).set_tasks_granted(granted.total());
}

void applier::on(const v1::LettersDelivered& delivered) {
  for (const std::string& name : delivered.names()) {
    for (const v1::Idea& idea : run_.outbox[name].ideas().ideas()) {
      if (run_.ideas.find(idea.id()) == nullptr) memos_.push_back({cat(idea_memos, idea.id()), ""});
    }
    run_.outbox.erase(name);
  }
}

void applier::note_idea(const v1::Idea& idea) {
  if (const auto number = number_in<std::uint64_t>(idea.id()); number && head_.id() == idea_queue)
    head_.set_last_idea(std::max(head_.last_idea(), *number));
  if (!head_.inheriting()) memos_.push_back({cat(idea_memos, idea.id()), idea.SerializeAsString()});
  if (idea.status() == v1::Idea::STATUS_OPEN) {
    *run_.ideas.edit(idea.id()).mutable_idea() = idea;
  } else {
    run_.ideas.erase(idea.id());
  }
}

void applier::send_ideas(const std::vector<std::string>& ids, const std::string& to,
                         bool answers_request) {
  // It decides the letters' names, and so can never change.
  constexpr int most_in_a_letter = 50;
  v1::IdeasReceived* parcel = write_to(to).mutable_ideas();
  for (const std::string& id : ids) {
    if (parcel->ideas_size() == most_in_a_letter) parcel = write_to(to).mutable_ideas();
    *parcel->add_ideas() = run_.ideas[id].idea();
    run_.ideas.erase(id);
  }
  parcel->set_answers_request(answers_request);
}

void applier::send_all_ideas() {
  std::vector<std::string> ids;
  for (const auto& row : run_.ideas) ids.push_back(row->name());
  if (!ids.empty()) send_ideas(ids, "", false);
}

void applier::on(const v1::IdeasRequested& requested) {
  run_.place.edit().mutable_deciding()->set_step(v1::PlaceRow::Deciding::STEP_IDEAS_REQUESTED);
  *write_to("").mutable_ideas_requested() = requested;
}

void applier::on(const v1::IdeasReceived& received) {
  for (const v1::Idea& idea : received.ideas()) note_idea(idea);
  if (run_.ended()) send_all_ideas();
  if (received.answers_request() &&
      run_.place->deciding().step() == v1::PlaceRow::Deciding::STEP_IDEAS_REQUESTED)
    run_.place.edit().mutable_deciding()->set_step(v1::PlaceRow::Deciding::STEP_IDEAS_RECEIVED);
}

}  // namespace stet::run
