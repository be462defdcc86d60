#include "core/run/attempts/retries_and_results.hpp"

#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/run/decisions/ideas.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/fleet/plans.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/proof/waivers_and_amendments.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/terms.hpp"
#include "core/value/json.hpp"

namespace stet::run {
namespace {

bool has_current_gets(const v1::TaskRow& row) {
  const std::string& got = row.queued().gets_subject();
  return got.empty() || got == row.attempt().subject();
}

class settlement {
 public:
  settlement(transaction& txn, const finish& result)
      : txn_(txn),
        result_(result),
        row_(txn.run().tasks[result.attempt.task()]),
        task_(txn.flow().task_for(row_.name())),
        subject_(row_.attempt().subject()),
        principal_(principal_of(txn, result.attempt)) {}

  void settle() {
    if (txn_.run().cancelling() || ending() != v1::ENDING_EXITED || result_.end.exit_code() != 0 ||
        !result_.fault.empty())
      keep_edit(txn_, result_);
    if (txn_.run().cancelling()) {
      conclude(describe(v1::TASK_STATUS_CANCELLED, ""));
    } else if (may_have_had_effect()) {
      ask_outcome();
    } else if (ending() == v1::ENDING_INTERRUPTED) {
      txn_.record_as_sender(abandonment({}), task_.role->name);
    } else if (is_infrastructure()) {
      retry();
    } else if (row_.queued().has_pairing() && is_a_trial(ending())) {
      v1::TaskFinished finished = describe(v1::TASK_STATUS_SUCCEEDED, result_.detail);
      finished.set_of_pairing(true);
      conclude(std::move(finished), result_.evidence);
    } else if (ending() != v1::ENDING_EXITED) {
      give_up(result_.detail);
    } else {
      take_exit();
    }
  }

 private:
  v1::Ending ending() const { return result_.end.ending(); }
  bool gives_evidence() const { return !task_.evidence.empty(); }

  bool may_have_had_effect() const {
    const bool cut_off = ending() == v1::ENDING_LOST || ending() == v1::ENDING_SIGNALLED ||
                         ending() == v1::ENDING_INTERRUPTED;
    return cut_off && task_.is_unrepeatable();
  }

  bool is_infrastructure() const {
    return ending() == v1::ENDING_LOST || ending() == v1::ENDING_SIGNALLED ||
           (ending() == v1::ENDING_EXITED && result_.end.exit_code() == try_again_code);
  }

  void retry() {
    const workflow::retry_policy& policy = task_.settings.retry;
    const std::uint32_t spent = row_.retries_spent() + 1;
    if (spent >= policy.attempts) {
      give_up(cat(spent > 1 ? cat("on the last of ", spent, " attempts, ") : "", result_.detail));
      return;
    }
    const duration longest = std::max<duration>(policy.backoff, std::chrono::minutes(1));
    duration backoff = policy.backoff;
    for (std::uint32_t doubled = 1; doubled < std::min(spent, 32U); ++doubled) {
      backoff = std::min(backoff * 2, longest);
    }
    txn_.record_as_sender(abandonment(std::max(backoff, result_.retry_after)), task_.role->name);
  }

  void ask_outcome() {
    v1::AttemptAbandoned abandoned = abandonment({});
    abandoned.set_held(true);
    txn_.record_as_sender(std::move(abandoned), task_.role->name);
    run::ask_outcome(txn_, result_.attempt.task(), result_.detail);
  }

  /// Gives whether a model gets another go at an answer that did not fit.
  bool ask_again(const std::string& fault) {
    if (!task_.role->is_model() || task_.decides || task_.adopt || task_.is_unrepeatable() ||
        row_.retries_spent() + 1 >= task_.settings.retry.attempts)
      return false;
    v1::AttemptAbandoned abandoned = abandonment({});
    abandoned.set_reason(clip(fault, 2000));
    abandoned.set_asks_again(true);
    txn_.record_as_sender(std::move(abandoned), task_.role->name);
    return true;
  }

  v1::AttemptAbandoned abandonment(duration backoff) const {
    v1::AttemptAbandoned abandoned;
    abandoned.set_task(result_.attempt.task());
    abandoned.set_visit(result_.attempt.visit());
    *abandoned.mutable_end() = result_.end;
    abandoned.set_reason(result_.detail);
    if (backoff > duration()) abandoned.set_retry_us(later(txn_.now(), backoff));
    return abandoned;
  }

  /// For a source of evidence this is a matter for the health check, not an error.
  void give_up(const std::string& reason) {
    // A `setup` that worked on the base and fails now was broken by the work.
    const bool by_work = ending() == v1::ENDING_UNFIT && subject_ != txn_.run().origin->base();
    std::vector<v1::Evidence> all;
    for (const evidence::source* source : task_.evidence) {
      v1::Evidence& none = all.emplace_back();
      none.set_name(source->name);
      *none.add_findings() =
          evidence::finding("interrupted", by_work ? v1::OWNER_AUTHOR : v1::OWNER_ENVIRONMENT,
                            source->name, cat("its task did not finish: ", reason));
      if (!result_.tail.empty()) none.set_detail("Its output ends:\n" + result_.tail);
    }
    conclude(describe(v1::TASK_STATUS_FAILED, reason, !gives_evidence()), std::move(all));
  }

  void take_exit() {
    const bool clean = result_.end.exit_code() == 0;
    if (!clean && !gives_evidence()) {
      conclude(describe(v1::TASK_STATUS_FAILED, result_.detail, true));
      return;
    }
    std::string fault = clean ? result_.fault : "";
    result<workflow::model_ptr> planned = workflow::model_ptr();
    if (task_.plans && fault.empty())
      planned = with_plans(txn_, txn_.flow(), task_.name, result_.output);
    if (!planned) {
      fault = "its plan is refused: " + planned.failure().message;
      keep_edit(txn_, result_);
    }
    if (!fault.empty()) {
      if (!ask_again(fault))
        conclude(describe(v1::TASK_STATUS_FAILED, fault, true), result_.evidence);
      return;
    }
    v1::TaskFinished finished =
        describe(v1::TASK_STATUS_SUCCEEDED, clean ? what_was_left_out() : result_.detail);
    if (result_.session.has_record()) *finished.mutable_session() = result_.session;
    finished.set_unchanged(txn_.run().rules().ignores_unchanged_work && is_unchanged());
    finished.mutable_ignored()->Add(result_.ignored.begin(), result_.ignored.end());
    if (*planned) {
      adopt_plan(txn_, *planned, std::move(finished));
    } else {
      conclude(std::move(finished), result_.evidence);
    }
    take_edit();
    v1::Actor by = stream::actor(v1::Actor::KIND_TASK, result_.attempt.task());
    by.set_role(task_.role->name);
    // A decider's count once its answer does.
    if (result_.ideas.empty() || task_.decides) return;
    record_ideas(txn_, result_.ideas, by);
    spill_ideas(txn_);
  }

  bool is_unchanged() const {
    return task_.edits && (!result_.edit || result_.edit->digest() == txn_.subject().digest());
  }

  std::string what_was_left_out() {
    const result<value> merged = task_.adopt ? txn_.open(result_.output) : value();
    if (!merged) return "";
    std::vector<std::string> runs;
    for (const value& each : (*merged)["left_out"].items_or_none())
      runs.push_back(to_text(each["run"]));
    return runs.empty() ? "" : cat("for conflicts, it left out the work of ", first_few(runs, 10));
  }

  void take_edit() {
    // One tree can be within one role's paths, and outside another's.
    const v1::Subject& before = txn_.subject();
    if (!result_.edit || (result_.edit->digest() == before.digest() &&
                          result_.edit->confined() == before.confined()))
      return;
    v1::SubjectChanged changed;
    *changed.mutable_subject() = under_contract(txn_, *result_.edit);
    changed.set_task(result_.attempt.task());
    changed.set_editor(principal_);
    txn_.record(std::move(changed));
  }

  v1::TaskFinished describe(v1::TaskStatus status, const std::string& reason,
                            bool is_error = false) const {
    v1::TaskFinished finished;
    finished.set_task(result_.attempt.task());
    finished.set_visit(result_.attempt.visit());
    finished.set_status(status);
    if (!reason.empty()) finished.set_reason(clip(reason, 2000));
    if (status == v1::TASK_STATUS_FAILED && !result_.left.empty()) {
      std::string& told = *finished.mutable_reason();
      if (told.ends_with('.')) told.pop_back();
      told += cat("; its edits are kept, see `stet diff ", txn_.key().id, " --task ",
                  shell_word(result_.attempt.task()), " --visit ", result_.attempt.visit(), "`");
    }
    *finished.mutable_end() = result_.end;
    finished.set_fatal(is_error && !task_.optional);
    if (!result_.artifacts.empty()) {
      finished.set_artifacts(result_.artifacts);
      finished.set_artifacts_subject(has_current_gets(row_) ? subject_
                                                            : std::string(other_subject));
    }
    if (status == v1::TASK_STATUS_SUCCEEDED) *finished.mutable_output() = result_.output;
    if (status == v1::TASK_STATUS_FAILED) finished.set_tail(result_.tail);
    return finished;
  }

  /// An element's evidence waits in its result, until all have joined.
  void conclude(v1::TaskFinished finished, std::vector<v1::Evidence> all = {}) {
    attribute(all, row_, task_);
    if (task_.for_each) finished.mutable_evidence()->Add(all.begin(), all.end());
    txn_.record_as_sender(std::move(finished), task_.role->name);
    if (!task_.for_each && !all.empty()) record_evidence(txn_, subject_, std::move(all));
  }

  transaction& txn_;
  const finish& result_;
  /// Not to be read once the attempt's end has been recorded, which may move or erase the row.
  const v1::TaskRow& row_;
  const workflow::task& task_;
  std::string subject_;
  std::string principal_;
};

}  // namespace

void attribute(std::vector<v1::Evidence>& all, const v1::TaskRow& row, const workflow::task& task) {
  for (v1::Evidence& made : all) {
    made.set_task(row.name());
    made.set_visit(row.attempt().visit());
    made.set_attempt(row.attempt().attempt());
    made.set_subject(row.attempt().subject());
    if (!has_current_gets(row))
      *made.add_findings() =
          evidence::finding("stale", v1::OWNER_CONTRACT, made.name(), why_gets_are_stale(task));
  }
}

void keep_edit(transaction& txn, const finish& result) {
  if (result.left.empty() || txn.run().place->erased()) return;
  // Nothing else has checked the name in a late result.
  if (txn.flow().find_task(std::string(workflow::task_name_in(result.attempt.task()))) == nullptr)
    return;
  v1::EditKept kept;
  kept.set_task(result.attempt.task());
  kept.set_visit(result.attempt.visit());
  kept.set_attempt(result.attempt.attempt());
  kept.set_tree(result.left);
  txn.record_as_sender(std::move(kept));
}

void settle(transaction& txn, const finish& result) { settlement(txn, result).settle(); }

}  // namespace stet::run
