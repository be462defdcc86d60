#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/evidence/health.hpp"
#include "core/run/assignment.hpp"
#include "core/run/rules.hpp"

namespace stet::run {
namespace {

/// EX_TEMPFAIL: the command says that the fault is not its own.
constexpr int try_again_code = 75;

void begin_attempt(draft& to, const std::string& name, const std::vector<v1::Label>& labels) {
  const v1::TaskRow& row = to.run().tasks[name];
  const workflow::task& task = to.flow().tasks.at(name);
  const v1::Subject& subject = to.subject();
  v1::AttemptStarted started;
  started.set_task(name);
  started.set_visit(row.visit());
  started.set_attempt(row.attempt().attempt() + 1);
  started.set_worker(to.asked().by.name());
  started.mutable_labels()->Add(labels.begin(), labels.end());
  started.set_nonce(hex(sha256(to.with().entropy, name).substr(0, 16)));
  const bool mends = task.role->edits && !subject.mended().empty();
  started.set_subject(mends ? subject.mended() : subject.digest());
  started.set_deadline_us(later(to.now(), task.settings.timeout.value_or(duration())));
  to.record_asked(std::move(started), task.role->name);
  to.grant(name);
}

template <class Test>
std::vector<std::string> tasks_where(const state& run, Test test) {
  std::vector<std::string> names;
  for (const auto& row : run.tasks) {
    if (test(*row)) names.push_back(row->name());
  }
  return names;
}

bool is_held_by(const v1::TaskRow& row, const v1::Actor& worker) {
  return row.status() == v1::TASK_STATUS_RUNNING && row.attempt().worker() == worker.name();
}

/// A run's own worker is the only one that its commands can have.
void finish_unfit_tasks(draft& to, const claim& asked) {
  std::vector<v1::Gap> gaps;
  for (const auto& row : to.run().tasks) {
    if (row->status() != v1::TASK_STATUS_QUEUED || row->queued().external()) continue;
    const std::vector<std::string> lacks = lacking(row->queued().capabilities(), asked.offers);
    if (lacks.empty()) continue;
    gaps.emplace_back().set_task(row->name());
    gaps.back().mutable_lacks()->Add(lacks.begin(), lacks.end());
  }
  for (const v1::Gap& each : gaps) finish_for_lack(to, each);
  if (!gaps.empty()) advance(to);
}

/// Turns the end of an attempt into a retry or the task's result.
class settlement {
 public:
  settlement(draft& to, const finish& result)
      : to_(to),
        result_(result),
        row_(to.run().tasks[result.attempt.task()]),
        task_(to.flow().tasks.at(row_.name())),
        subject_(row_.attempt().subject()),
        gets_are_current_(row_.queued().gets_subject().empty() ||
                          row_.queued().gets_subject() == subject_) {}

  void settle() {
    if (to_.run().cancelling()) {
      conclude(v1::TASK_STATUS_CANCELLED, "");
    } else if (may_have_had_effect()) {
      abandon(duration(), true);
      ask_outcome(to_, task_, result_.detail);
    } else if (ending() == v1::ENDING_INTERRUPTED) {
      abandon(duration());
    } else if (is_infrastructure()) {
      retry();
    } else if (ending() != v1::ENDING_EXITED) {
      give_up(result_.detail);
    } else {
      take_exit();
    }
  }

 private:
  v1::Ending ending() const { return result_.end.ending(); }
  bool is_witness() const { return !task_.evidence.empty(); }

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
    abandon(backoff);
  }

  void abandon(duration backoff, bool held = false) {
    v1::AttemptAbandoned abandoned;
    abandoned.set_task(task_.name);
    abandoned.set_visit(result_.attempt.visit());
    *abandoned.mutable_end() = result_.end;
    abandoned.set_reason(result_.detail);
    abandoned.set_held(held);
    if (backoff > duration()) abandoned.set_retry_us(later(to_.now(), backoff));
    to_.record_asked(std::move(abandoned), task_.role->name);
  }

  /// For a source of evidence this is a matter for the health check, not an error.
  void give_up(const std::string& reason) {
    conclude(v1::TASK_STATUS_FAILED, reason, !is_witness());
    // A `setup` that worked on the base and fails now was broken by the work.
    const bool by_work = ending() == v1::ENDING_UNFIT && subject_ != to_.run().origin->base();
    std::vector<v1::Evidence> all;
    for (const evidence::source* source : task_.evidence) {
      v1::Evidence& none = all.emplace_back();
      none.set_name(source->name);
      *none.add_findings() =
          evidence::finding("interrupted", by_work ? v1::OWNER_AUTHOR : v1::OWNER_ENVIRONMENT,
                            source->name, cat("its task did not finish: ", reason));
      if (!result_.tail.empty()) none.set_detail("Its output ends:\n" + result_.tail);
    }
    file(std::move(all));
  }

  void take_exit() {
    const bool clean = result_.end.exit_code() == 0;
    if (!clean && !is_witness()) {
      conclude(v1::TASK_STATUS_FAILED, result_.detail, true);
      return;
    }
    const bool faulty = clean && !result_.fault.empty();
    conclude(faulty ? v1::TASK_STATUS_FAILED : v1::TASK_STATUS_SUCCEEDED,
             faulty  ? result_.fault
             : clean ? ""
                     : result_.detail,
             faulty);
    // One tree can be within one role's paths, and outside another's.
    const v1::Subject& before = to_.subject();
    if (!faulty && result_.edit &&
        (result_.edit->digest() != before.digest() ||
         result_.edit->confined() != before.confined())) {
      v1::SubjectChanged changed;
      *changed.mutable_subject() = under_contract(to_, *result_.edit);
      changed.set_task(task_.name);
      to_.record(std::move(changed));
    }
    file(result_.evidence);
  }

  void conclude(v1::TaskStatus status, const std::string& reason, bool is_error = false) {
    v1::TaskFinished finished;
    finished.set_task(task_.name);
    finished.set_visit(result_.attempt.visit());
    finished.set_status(status);
    if (!reason.empty()) finished.set_reason(clip(reason, 2000));
    *finished.mutable_end() = result_.end;
    finished.set_fatal(is_error && !task_.optional);
    if (!result_.artifacts.empty()) {
      finished.set_artifacts(result_.artifacts);
      finished.set_artifacts_subject(gets_are_current_ ? subject_ : std::string(other_subject));
    }
    if (status == v1::TASK_STATUS_SUCCEEDED) *finished.mutable_output() = result_.output;
    if (status == v1::TASK_STATUS_FAILED) finished.set_tail(result_.tail);
    to_.record_asked(std::move(finished), task_.role->name);
  }

  void file(std::vector<v1::Evidence> all) {
    if (all.empty()) return;
    for (v1::Evidence& made : all) {
      made.set_task(task_.name);
      made.set_visit(result_.attempt.visit());
      made.set_attempt(result_.attempt.attempt());
      made.set_subject(subject_);
      if (gets_are_current_) continue;
      *made.add_findings() =
          evidence::finding("stale", v1::OWNER_CONTRACT, made.name(), why_gets_are_stale(task_));
    }
    record_evidence(to_, subject_, std::move(all));
  }

  draft& to_;
  const finish& result_;
  /// As it was before; not to be read once an event has been recorded.
  const v1::TaskRow& row_;
  const workflow::task& task_;
  std::string subject_;
  bool gets_are_current_;
};

void end_without_result(draft& to, const v1::AttemptId& attempt, v1::Ending ending,
                        std::string detail) {
  finish none{.attempt = attempt, .detail = std::move(detail)};
  none.end.set_attempt(attempt.attempt());
  none.end.set_ending(ending);
  settlement(to, none).settle();
}

}  // namespace

void restart_attempt(draft& to, const std::string& task, const std::string& reason) {
  const v1::TaskRow& row = to.run().tasks[task];
  const workflow::task& declared = to.flow().tasks.at(task);
  v1::AttemptAbandoned abandoned;
  abandoned.set_task(task);
  abandoned.set_visit(row.visit());
  abandoned.mutable_end()->set_attempt(row.attempt().attempt());
  abandoned.mutable_end()->set_ending(v1::ENDING_INTERRUPTED);
  abandoned.set_reason(reason);
  const bool held = declared.is_unrepeatable();
  const bool is_asked = row.status() == v1::TASK_STATUS_HELD;
  abandoned.set_held(held);
  to.record(std::move(abandoned));
  if (held && !is_asked) ask_outcome(to, declared, reason);
}

status on(draft& to, const claim& asked) {
  const command& sent = to.asked();
  const auto is_wanted = [&](const v1::TaskRow& row) {
    return asked.task.empty() ? !row.queued().external() : row.name() == asked.task;
  };
  const auto won_before = tasks_where(to.run(), [&](const v1::TaskRow& row) {
    return is_held_by(row, sent.by) && is_wanted(row) && !sent.request_id.empty() &&
           row.claim_request() == sent.request_id;
  });
  for (const std::string& name : won_before) to.grant(name);
  if (!won_before.empty() || !to.run().moving()) return {};

  if (asked.task.empty() && to.run().origin->own_worker()) finish_unfit_tasks(to, asked);
  auto queued = tasks_where(to.run(), [&](const v1::TaskRow& row) {
    return row.status() == v1::TASK_STATUS_QUEUED && is_wanted(row) &&
           lacking(row.queued().capabilities(), asked.offers).empty();
  });
  if (queued.size() > asked.slots) queued.resize(asked.slots);
  for (const std::string& name : queued) {
    if (!to.is_full()) begin_attempt(to, name, asked.labels);
  }
  return {};
}

status on(draft& to, const finish& asked) {
  const v1::AttemptId& id = asked.attempt;
  const v1::TaskRow& row = to.run().tasks[id.task()];
  const bool is_late = !is_running(to.run(), id);
  // A lost attempt has been paid for with a retry. Only a real result can still replace that.
  if (!awaits_result(to.run(), id) || (is_late && asked.end.ending() != v1::ENDING_EXITED) ||
      (is_late && asked.end.exit_code() == try_again_code)) {
    return fail(errc::failed_precondition, "attempt ", id.attempt(), " of `", clip(id.task(), 200),
                "` in visit ", id.visit(), " is over or was superseded; drop its result");
  }
  if (row.attempt().worker() != to.asked().by.name()) {
    return fail(errc::permission_denied, "another worker holds this attempt; drop its result");
  }
  settlement(to, asked).settle();
  return {};
}

status on(draft& to, const release& asked) {
  // Its processes are known to be gone, which is all that a cancelled run waits for.
  const bool blameless = asked.interrupted || to.run().cancelling();
  const auto held =
      tasks_where(to.run(), [&](const v1::TaskRow& row) { return is_held_by(row, to.asked().by); });
  for (const std::string& name : held) {
    end_without_result(to, attempt_of(to.run(), to.run().tasks[name]),
                       blameless ? v1::ENDING_INTERRUPTED : v1::ENDING_LOST,
                       blameless ? "its worker was stopped" : "its worker died");
  }
  return {};
}

status on(draft& to, const expire& asked) {
  if (!is_running(to.run(), asked.attempt)) return {};
  const bool overdue = to.run().tasks[asked.attempt.task()].attempt().deadline_us() <= to.now();
  if (overdue && !to.run().cancelling()) {
    const duration allowed =
        to.flow().tasks.at(asked.attempt.task()).settings.timeout.value_or(duration());
    end_without_result(to, asked.attempt, v1::ENDING_TIMED_OUT,
                       "it timed out after " + format_duration(allowed));
  } else {
    end_without_result(to, asked.attempt, v1::ENDING_LOST, "its worker fell silent");
  }
  return {};
}

}  // namespace stet::run
