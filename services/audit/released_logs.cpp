#include "services/audit/released_logs.hpp"

#include "core/run/attempts/leases.hpp"
#include "core/run/attempts/retries_and_results.hpp"
#include "core/run/decide.hpp"
#include "core/run/machine/advance.hpp"
#include "services/audit/event_comparison.hpp"

namespace stet::audit {
namespace {

using rule = std::function<status(run::transaction&)>;

status go_on(run::transaction& txn) {
  run::advance(txn);
  return {};
}

/// A deciding agent's answer is its task's result, which the run acts on by itself.
bool is_sent(const v1::Event& event, const run::state& run) {
  const v1::Transitioned& move = event.transitioned();
  return !move.event().empty() && !workflow::is_engine_event(move.event()) &&
         (move.question().empty() || move.question() != run.place->wait().decision());
}

/// The command alone, without what the run then does by itself.
rule carrying_out(const aggregates::any_action& action) {
  return [command = std::get<run::action>(action)](run::transaction& txn) {
    return run::apply_command(txn, command);
  };
}

result<rule> answering(past_stream& run, const commit& events) {
  const v1::Event& event = events[0];
  if (event.by().kind() != v1::Actor::KIND_USER)
    return invalid("only a person answers a request, and `", event.by().name(), "` is none");
  if (event.has_question_answered()) {
    const v1::QuestionAnswered& answered = event.question_answered();
    const value output = STET_TRY(run.open(events[1].task_finished().output()));
    return carrying_out(run::action(
        inbox::respond{answered.question(), answered.event(), answered.reason(), "", output}));
  }
  const v1::Transitioned& move = event.transitioned();
  inbox::respond answer{move.question(), move.event(), move.reason()};
  answer.brief = to_text(STET_TRY(run.open(move.brief())));
  answer.data = STET_TRY(run.open(move.data()));
  for (const v1::Idea& each : move.taken()) answer.take.push_back(each.id());
  return carrying_out(run::action(std::move(answer)));
}

result<rule> find_rule(past_stream& run, command_reader& reader, const commit& events) {
  const v1::Event& event = events[0];
  const auto settling = [&]() -> result<rule> {
    const run::finish result = STET_TRY(reader.read_result(events));
    return [result](run::transaction& txn) {
      run::settle(txn, result);
      return status();
    };
  };
  switch (event.type_case()) {
    case v1::Event::kAttemptStarted: {
      const v1::AttemptStarted& started = event.attempt_started();
      if (!run.state().moving() ||
          run.state().tasks[started.task()].status() != v1::TASK_STATUS_QUEUED)
        return invalid("that task is not free to begin");
      return [&started](run::transaction& txn) {
        run::begin_attempt(txn, started.task(), {started.labels().begin(), started.labels().end()});
        return status();
      };
    }
    case v1::Event::kAttemptAbandoned:
    case v1::Event::kPlanAdopted: return settling();
    case v1::Event::kTaskFinished: {
      const v1::TaskFinished& finished = event.task_finished();
      if (event.by().kind() == v1::Actor::KIND_RUN)
        return carrying_out(run::action(STET_TRY(reader.read_report(finished.task()))));
      const bool has_parts = run.state().tasks[finished.task()].status() == v1::TASK_STATUS_JOINING;
      return finished.has_end() && !has_parts ? settling() : rule(go_on);
    }
    case v1::Event::kQuestionAnswered:
      return only_stops_work(event, run.state()) ? rule(go_on) : answering(run, events);
    case v1::Event::kTransitioned:
      if (!is_sent(event, run.state())) return rule(go_on);
      if (!event.transitioned().question().empty()) return answering(run, events);
      [[fallthrough]];
    case v1::Event::kRunStarted:
    case v1::Event::kRunForked:
    case v1::Event::kRunPaused:
    case v1::Event::kRunResumed:
    case v1::Event::kCancelRequested:
    case v1::Event::kPinChanged:
    case v1::Event::kClaimWaived:
    case v1::Event::kContractAmended: return carrying_out(STET_TRY(reader.read_from_event()));
    default: return rule(go_on);
  }
}

}  // namespace

bool bears_on_outcome(const v1::Event& event) {
  switch (event.type_case()) {
    case v1::Event::kRunYielded:
    case v1::Event::kSpent:
    case v1::Event::kTasksWanted:
    case v1::Event::kTasksGranted:
    case v1::Event::kSignalIgnored:
    case v1::Event::kIdeasRequested: return false;
    default: return stream::part_of(event) == v1::PART_UNSPECIFIED || event.has_question_answered();
  }
}

result<derivation> derive_without_cause(past_stream& run, archive_cache& cache,
                                        const family& relatives, const commit& events) {
  // A move that approves comes after the judgment that it approves.
  std::size_t next = 0;
  while (events[next].has_judged()) ++next;
  const commit caused = events.from(is_sent(events[next], run.state()) ? next : 0);
  command_reader reader(run, cache, relatives, caused);
  const rule found = STET_TRY(find_rule(run, reader, caused));
  const v1::Event& cause = caused[0];
  return derivation{
      STET_TRY(run.try_rule(cause.by(), cause.time_us(), origin_in(cause).salt(), found)),
      found.target<decltype(&go_on)>() != nullptr};
}

void take_unrecorded(v1::Event& derived, const v1::Event& recorded) {
  take_servers_facts(derived, recorded);
  derived.set_time_us(recorded.time_us());
  derived.set_request_id(recorded.request_id());
  if (derived.has_run_started()) derived.mutable_run_started()->clear_rules();
  if (derived.has_run_forked()) derived.mutable_run_forked()->mutable_origin()->clear_rules();
  // It follows from the server's limit `cancel`.
  if (derived.has_cancel_requested())
    derived.mutable_cancel_requested()->set_deadline_us(recorded.cancel_requested().deadline_us());
  // With no baseline they are only a reason, in that release's words.
  const v1::Comparison& account = recorded.evidence_recorded().evidence().comparison();
  if (derived.evidence_recorded().evidence().has_comparison() &&
      account.baseline() == v1::Comparison::BASELINE_UNSPECIFIED)
    *derived.mutable_evidence_recorded()
         ->mutable_evidence()
         ->mutable_comparison()
         ->mutable_facts() = account.facts();
}

bool only_stops_work(const v1::Event& event, const run::state& before) {
  if (event.has_question_answered())  // A notice about mail or an agent.
    return std::ranges::count(before.place->questions(), event.question_answered().question(),
                              &v1::Question::id) == 0;
  if (before.ended() || event.by().kind() != v1::Actor::KIND_ENGINE) return false;
  if (event.has_run_ended()) return event.run_ended().outcome() == v1::OUTCOME_BLOCKED;
  const v1::TaskFinished& finished = event.task_finished();
  const v1::TaskRow& row = before.tasks[finished.task()];
  if (!run::is_unfinished(row) || finished.has_end() || finished.has_output() ||
      !finished.evidence().empty())
    return false;
  const bool is_lacked =
      !finished.lacks().empty() && lacking(finished.lacks(), row.queued().capabilities()).empty();
  switch (finished.status()) {
    case v1::TASK_STATUS_CANCELLED: return row.has_fan();
    case v1::TASK_STATUS_SKIPPED: return is_lacked;
    case v1::TASK_STATUS_FAILED: return is_lacked || run::awaits_child(row);
    default: return false;
  }
}

}  // namespace stet::audit
