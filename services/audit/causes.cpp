#include "services/audit/causes.hpp"

#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/rules.hpp"
#include "core/value/json.hpp"
#include "core/value/schema.hpp"

namespace stet::audit {
namespace {

using rule = std::function<status(run::draft&)>;

template <class Command>
rule asking(Command asked) {
  return [asked = std::move(asked)](run::draft& to) { return run::on(to, asked); };
}

status go_on(run::draft& to) {
  run::advance(to);
  return {};
}

class inquiry {
 public:
  inquiry(past_run& run, library& books, const history& events, std::size_t at, const kin& others)
      : run_(run), books_(books), events_(events), others_(others), at_(at) {
    // A move that approves comes after the judgment that it approves.
    std::size_t next = at;
    while (event(next).has_judged()) ++next;
    if (is_sent(event(next))) at_ = next;
  }

  result<derivation> derive() {
    const rule found = STET_TRY(find_rule());
    const v1::Event& cause = event(at_);
    const std::string id =
        cause.inherited_from().empty() ? run::run_of(cause.stream()) : cause.inherited_from();
    return derivation{STET_TRY(run_.try_rule(id, cause.by(), cause.time_us(), found)),
                      found.target<decltype(&go_on)>() != nullptr};
  }

 private:
  const run::state& state() const { return run_.state(); }
  const v1::Event& event(std::size_t at) const {
    return at < events_.size() ? events_[at].event() : v1::Event::default_instance();
  }

  /// A deciding agent's answer is its task's result, which the run acts on by itself.
  bool is_sent(const v1::Event& one) const {
    const v1::Transitioned& move = one.transitioned();
    return !move.event().empty() && !workflow::is_engine_event(move.event()) &&
           (move.question().empty() || move.question() != state().place->wait().decision());
  }

  result<rule> find_rule() {
    const v1::Event& cause = event(at_);
    switch (cause.type_case()) {
      case v1::Event::kRunStarted: return rule_for(cause.run_started());
      case v1::Event::kRunForked: return rule_for(cause.run_forked());
      case v1::Event::kRunPaused: return asking(run::pause());
      case v1::Event::kRunResumed: return asking(run::resume());
      case v1::Event::kCancelRequested: return asking(run::cancel());
      case v1::Event::kPinChanged: return asking(run::pin{.pinned = cause.pin_changed().pinned()});
      case v1::Event::kAttemptStarted: return rule_for(cause.attempt_started());
      case v1::Event::kAttemptAbandoned: return rule_for(cause.attempt_abandoned());
      case v1::Event::kPlanAdopted: return settling(cause.plan_adopted().result());
      case v1::Event::kTaskFinished: return rule_for(cause.task_finished());
      case v1::Event::kTransitioned:
        return is_sent(cause) ? rule_for(cause.transitioned()) : rule(go_on);
      case v1::Event::kQuestionAnswered: return rule_for(cause.question_answered());
      case v1::Event::kClaimWaived: return rule_for(cause.claim_waived().waiver());
      case v1::Event::kContractAmended: return rule_for(cause.contract_amended());
      default: return rule(go_on);
    }
  }

  /// The attempt that makes a move, or none for a person.
  result<std::optional<v1::AttemptId>> mover() const {
    const v1::Actor& by = event(at_).by();
    if (by.kind() == v1::Actor::KIND_USER) return std::optional<v1::AttemptId>();
    if (const v1::TaskRow* row = state().tasks.find(by.name());
        row != nullptr && by.kind() == v1::Actor::KIND_TASK)
      return run::attempt_of(state(), *row);
    return invalid("it is sent by neither a person nor a task of the run");
  }

  status check_is_person() const {
    if (event(at_).by().kind() == v1::Actor::KIND_USER) return {};
    return invalid("only a person answers a request, and `", event(at_).by().name(), "` is none");
  }

  /// Those that a child or a fork begins with.
  std::vector<v1::Failure> inherited_failures() const {
    std::vector<v1::Failure> all;
    for (std::size_t next = at_ + 1; event(next).has_claim_failed(); ++next)
      all.push_back(event(next).claim_failed().failure());
    return all;
  }

  result<rule> rule_for(const v1::RunStarted& started) {
    run_.go_by(STET_TRY(books_.workflow(started.definition())));
    const run::start asked{.definition = started.definition(),
                           .input = STET_TRY(run_.open(started.input())),
                           .base = started.base(),
                           .terms = started.terms(),
                           .rules = rules_of(started.rules())};
    return [asked,
            failures = others_.failures.value_or(inherited_failures())](run::draft& to) -> status {
      STET_TRY(run::on(to, asked));
      run::inherit_failures(to, failures);
      return {};
    };
  }

  result<rule> rule_for(const v1::RunForked& forked) {
    const v1::RunStarted& origin = forked.origin();
    std::vector<v1::Failure> failures = inherited_failures();
    std::ranges::copy(forked.failures_below(), std::back_inserter(failures));
    return asking(run::fork{origin.fork(),
                            {.definition = origin.definition(),
                             .files = origin.files(),
                             .terms = origin.terms(),
                             .rules = rules_of(origin.rules())},
                            STET_TRY(books_.workflow(origin.definition())),
                            std::move(failures),
                            {forked.doubts().begin(), forked.doubts().end()}});
  }

  result<rule> rule_for(const v1::AttemptStarted& started) const {
    if (!state().moving() || state().tasks[started.task()].status() != v1::TASK_STATUS_QUEUED)
      return invalid("that task is not free to begin");
    return [&started](run::draft& to) {
      run::begin_attempt(to, started.task(), {});
      return status();
    };
  }

  result<run::finish> result_of(const std::string& task, std::uint32_t visit,
                                const v1::AttemptEnd& end) const {
    const v1::TaskRow& row = state().tasks[task];
    run::finish made{.attempt = run::attempt_of(state(), row), .end = end};
    made.attempt.set_visit(visit);
    made.attempt.set_attempt(end.attempt());
    if (!run::awaits_result(state(), made.attempt)) return invalid("no such attempt is under way");
    const v1::Actor& by = event(at_).by();
    if (end.ending() == v1::ENDING_EXITED &&
        (by.kind() != v1::Actor::KIND_WORKER || by.name() != row.attempt().worker()))
      return invalid("it does not come from the worker that holds the attempt");
    return made;
  }

  static rule settle(run::finish result) {
    return [result = std::move(result)](run::draft& to) {
      run::settle(to, result);
      return status();
    };
  }

  result<rule> rule_for(const v1::AttemptAbandoned& abandoned) const {
    run::finish result = STET_TRY(result_of(abandoned.task(), abandoned.visit(), abandoned.end()));
    if (abandoned.asks_again()) result.fault = abandoned.reason();
    return settle(std::move(result));
  }

  /// An output or an edit that was refused is not stored, so a failure for that is taken as it is.
  result<rule> settling(const v1::TaskFinished& finished) {
    run::finish result = STET_TRY(result_of(finished.task(), finished.visit(), finished.end()));
    const workflow::task& task = run_.flow().task_for(finished.task());
    const bool exited = finished.end().ending() == v1::ENDING_EXITED;
    const bool is_clean =
        exited && finished.end().exit_code() == 0 && finished.status() == v1::TASK_STATUS_SUCCEEDED;
    result.output = finished.output();
    result.artifacts = finished.artifacts();
    if (finished.status() == v1::TASK_STATUS_FAILED) result.fault = finished.reason();
    if (is_clean && task.output_schema && !finished.of_pairing() && !task.sees_hidden())
      STET_TRY(
          schema::validate(*task.output_schema, STET_TRY(run_.open(finished.output())), "output"));
    const bool is_pairing = state().tasks[finished.task()].queued().has_pairing();
    if (is_pairing ? run::is_a_trial(finished.end().ending()) : exited && !task.evidence.empty())
      result.evidence = STET_TRY(run_.read_again(finished, evidence_of(events_, at_)));
    if (const v1::SubjectChanged& edit = event(at_ + 1).subject_changed();
        is_clean && task.edits && edit.task() == finished.task())
      result.edit = STET_TRY(run_.examine_edit(finished.task(), edit.subject().digest()));
    return settle(std::move(result));
  }

  result<rule> rule_for(const v1::TaskFinished& finished) {
    const v1::Actor& by = event(at_).by();
    if (by.kind() == v1::Actor::KIND_RUN) {
      const auto end = others_.children.find(by.name());
      if (end == others_.children.end())
        return invalid("its child `", by.name(), "` has not ended");
      v1::Letter letter;
      letter.set_task(finished.task());
      *letter.mutable_report() = end->second;
      return asking(run::receive{letter});
    }
    const bool has_parts = state().tasks[finished.task()].status() == v1::TASK_STATUS_JOINING;
    return finished.has_end() && !has_parts ? settling(finished) : rule(go_on);
  }

  result<rule> rule_for(const v1::Transitioned& move) const {
    const value data = STET_TRY(run_.open(move.data()));
    if (move.question().empty()) return asking(run::signal{move.event(), data, STET_TRY(mover())});
    STET_TRY(check_is_person());
    run::respond answer{move.question(), move.event(), move.reason(),
                        to_text(STET_TRY(run_.open(move.brief()))), data};
    for (const v1::Idea& each : move.taken()) answer.take.push_back(each.id());
    return asking(std::move(answer));
  }

  result<rule> rule_for(const v1::QuestionAnswered& answered) const {
    STET_TRY(check_is_person());
    if (std::ranges::count(state().place->questions(), answered.question(), &v1::Question::id) == 0)
      return rule(go_on);
    return asking(
        run::respond{.question = answered.question(),
                     .event = answered.event(),
                     .reason = answered.reason(),
                     .data = STET_TRY(run_.open(event(at_ + 1).task_finished().output()))});
  }

  result<rule> rule_for(const v1::Waiver& waiver) const {
    return asking(run::waive{waiver.claim(), waiver.reason(), "", STET_TRY(mover())});
  }

  result<rule> rule_for(const v1::ContractAmended& amended) {
    const auto without_contract = [&](const std::string& digest) -> result<std::string> {
      v1::Definition rest = STET_TRY(books_.definition(digest));
      rest.clear_amendment();
      return rest.SerializeAsString();
    };
    const std::string before = STET_TRY(without_contract(state().definition()));
    if (before != STET_TRY(without_contract(amended.definition())))
      return invalid("it changes more than the contract");
    return asking(run::amend{amended.definition(), STET_TRY(books_.workflow(amended.definition())),
                             amended.reason(), STET_TRY(mover())});
  }

  past_run& run_;
  library& books_;
  const history& events_;
  const kin& others_;
  std::size_t at_;
};

}  // namespace

result<derivation> derive(past_run& run, library& books, const history& events, std::size_t at,
                          const kin& others) {
  return inquiry(run, books, events, at, others).derive();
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
