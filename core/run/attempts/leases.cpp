#include "core/run/attempts/leases.hpp"

#include "base/assert.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/attempts/retries_and_results.hpp"
#include "core/run/decisions/questions.hpp"
#include "core/run/fleet/budget.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/advance.hpp"
#include "core/run/tasks/capabilities.hpp"
#include "core/team/rights.hpp"

namespace stet::run {
namespace {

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

void log_claim(transaction& txn, const claim& command) {
  v1::Command::Claim& logged = *txn.logged_command().mutable_claim();
  logged.set_task(command.task);
  logged.set_slots(command.slots);
  for (const std::string& offer : command.offers) {
    const auto requires_it = [&](const auto& row) {
      return std::ranges::count(row->queued().capabilities(), offer) > 0;
    };
    if (std::ranges::count(logged.offers(), offer) == 0 &&
        std::ranges::any_of(txn.run().tasks, requires_it))
      logged.add_offers(offer);
  }
}

/// A run's own worker is the only one that its commands can have.
void finish_unfit_tasks(transaction& txn, const claim& command) {
  std::vector<v1::Gap> gaps;
  for (const auto& row : txn.run().tasks) {
    if (row->status() != v1::TASK_STATUS_QUEUED || row->queued().external()) continue;
    const std::vector<std::string> lacks = lacking(row->queued().capabilities(), command.offers);
    if (lacks.empty()) continue;
    gaps.emplace_back().set_task(row->name());
    gaps.back().mutable_lacks()->Add(lacks.begin(), lacks.end());
  }
  for (const v1::Gap& each : gaps) finish_for_lack(txn, each);
  if (gaps.empty()) return;
  advance(txn);
  // The tasks that have just been queued may require other offers.
  log_claim(txn, command);
}

status take_result(transaction& txn, const finish& command) {
  const v1::AttemptId& id = command.attempt;
  const v1::TaskRow& row = txn.run().tasks[id.task()];
  const bool is_late = !is_running(txn.run(), id);
  // A lost attempt has been paid for with a retry. Only a real result can still replace that.
  if (!awaits_result(txn.run(), id) || (is_late && command.end.ending() != v1::ENDING_EXITED) ||
      (is_late && command.end.exit_code() == try_again_code)) {
    keep_edit(txn, command);
    return fail(errc::failed_precondition, "attempt ", id.attempt(), " of `", clip(id.task(), 200),
                "` in visit ", id.visit(), " is over or was superseded; drop its result");
  }
  if (row.attempt().worker() != txn.sender().name()) {
    return fail(errc::permission_denied, "another worker holds this attempt; drop its result");
  }
  if (command.end.reuse().has_result() &&
      (command.end.ending() != v1::ENDING_EXITED || command.end.exit_code() != 0 ||
       !may_reuse_result(txn.run(), txn.flow().task_for(id.task()), row)))
    return invalid("only a clean run of the tests on the base can be reused; run the task");
  settle(txn, command);
  return {};
}

v1::Performer performer_of(const transaction& txn, const workflow::task& task,
                           const std::vector<v1::Label>& labels) {
  v1::Performer made;
  made.set_agent(mail::address_of(txn.flow().name, task.role->name));
  made.set_model(to_text(task.role->with["model"]));
  // Whoever claims an external role's tasks is that agent. Any other worker only runs one.
  for (const v1::Label& each : labels) {
    if (each.name() == "agent" && task.role->external) made.set_agent(each.value());
    if (each.name() == "model" && task.role->external) made.set_model(each.value());
  }
  // A verdict is on those who made the work, and not on those who planned or reviewed it.
  const bool has_authors =
      std::ranges::any_of(std::views::values(txn.flow().roles), &workflow::role::edits);
  made.set_claims(has_authors ? task.edits : !task.decides);
  return made;
}

void end_without_result(transaction& txn, const v1::AttemptId& attempt, v1::Ending ending,
                        std::string detail) {
  finish none{.attempt = attempt, .detail = std::move(detail)};
  none.end.set_attempt(attempt.attempt());
  none.end.set_ending(ending);
  settle(txn, none);
}

}  // namespace

void begin_attempt(transaction& txn, const std::string& name,
                   const std::vector<v1::Label>& labels) {
  const v1::TaskRow& row = txn.run().tasks[name];
  const workflow::task& task = txn.flow().task_for(name);
  const v1::Subject& subject = txn.subject();
  STET_ASSERT(row.status() == v1::TASK_STATUS_QUEUED);
  v1::AttemptStarted started;
  started.set_task(name);
  started.set_visit(row.visit());
  started.set_attempt(row.attempt().attempt() + 1);
  started.set_worker(txn.sender().name());
  started.mutable_labels()->Add(labels.begin(), labels.end());
  started.set_nonce(hex(sha256(txn.entropy(), name).substr(0, 16)));
  const bool mends = task.edits && !subject.mended().empty();
  started.set_subject(row.queued().has_pairing() ? row.queued().pairing().subject()
                      : mends                    ? subject.mended()
                                                 : subject.digest());
  started.set_deadline_us(later(txn.now(), task.settings.timeout.value_or(duration())));
  if (const auto share =
          task.role->kind == workflow::role_kind::agent ? cap_for_attempt(txn) : std::nullopt)
    started.set_usd_cap(*share);
  if (task.role->kind == workflow::role_kind::agent && !task.adopt)
    *started.mutable_performer() = performer_of(txn, task, labels);
  txn.record_as_sender(std::move(started), task.role->name);
  txn.grant(name);
}

void restart_attempt(transaction& txn, const std::string& task, const std::string& reason) {
  const v1::TaskRow& row = txn.run().tasks[task];
  const workflow::task& declared = txn.flow().task_for(task);
  v1::AttemptAbandoned abandoned;
  abandoned.set_task(task);
  abandoned.set_visit(row.visit());
  abandoned.mutable_end()->set_attempt(row.attempt().attempt());
  abandoned.mutable_end()->set_ending(v1::ENDING_INTERRUPTED);
  abandoned.set_reason(reason);
  const bool held = declared.is_unrepeatable();
  const bool is_asked = row.status() == v1::TASK_STATUS_HELD;
  abandoned.set_held(held);
  txn.record(std::move(abandoned));
  if (held && !is_asked) ask_outcome(txn, task, reason);
}

status claim_tasks(transaction& txn, const claim& command) {
  const stream::envelope& sent = txn.envelope();
  const auto is_wanted = [&](const v1::TaskRow& row) {
    return command.task.empty() ? !row.queued().external() : row.name() == command.task;
  };
  const auto won_before = tasks_where(txn.run(), [&](const v1::TaskRow& row) {
    return is_held_by(row, sent.by) && is_wanted(row) && !sent.request_id.empty() &&
           row.claim_request() == sent.request_id;
  });
  for (const std::string& name : won_before) txn.grant(name);
  if (!won_before.empty() || !txn.run().moving()) return {};
  log_claim(txn, command);

  if (txn.run().origin->own_worker() && !txn.run().tasks[command.task].queued().external())
    finish_unfit_tasks(txn, command);
  // The dispatcher proposes them one by one, as their queues have room.
  if (command.task.empty() && txn.run().origin->terms().is_rationed()) return {};
  auto queued = tasks_where(txn.run(), [&](const v1::TaskRow& row) {
    return row.status() == v1::TASK_STATUS_QUEUED && is_wanted(row) &&
           lacking(row.queued().capabilities(), command.offers).empty();
  });
  std::ranges::stable_sort(queued, {}, workflow::index_in);
  if (queued.size() > command.slots) queued.resize(command.slots);
  const auto spends = [&](const std::string& name) {
    const workflow::task& task = txn.flow().task_for(name);
    return task.role->kind == workflow::role_kind::agent && !task.adopt;
  };
  if (std::ranges::any_of(queued, spends) && ends_at_month_ceiling(txn)) return {};
  for (const std::string& name : queued) {
    if (!txn.is_full()) begin_attempt(txn, name, command.labels);
  }
  // The next elements take their places.
  if (!queued.empty() && workflow::index_in(queued.back())) advance(txn);
  return {};
}

status finish_attempt(transaction& txn, const finish& command) {
  // A late result's cost counts, so it must at least come from one who could have had the task.
  if (team::is_of_the_pool(txn.sender().name()) &&
      !team::is_of_the_pool(txn.run().tasks[command.attempt.task()].attempt().worker()))
    return fail(errc::failed_precondition,
                "the common pool does not hold that attempt; drop its result");
  txn.withhold_too(command.stored);
  const std::optional<std::string> unpriced =
      command.usage ? record_usage(txn, command.attempt.task(), *command.usage) : std::nullopt;
  const status taken = take_result(txn, command);
  v1::Command::Finish& logged = *txn.logged_command().mutable_finish();
  if (!taken) {
    *logged.mutable_attempt() = command.attempt;
    logged.set_ending(command.end.ending());
    logged.set_exit_code(command.end.exit_code());
  }
  // An agent that was stopped from outside had no chance to tell its cost.
  const bool was_cut_off =
      txn.run().rules().excuses_cut_off_costs &&
      (command.end.ending() == v1::ENDING_INTERRUPTED || command.end.ending() == v1::ENDING_LOST);
  if (unpriced && !was_cut_off && !txn.run().ended() && !txn.run().cancelling())
    end_run(txn, v1::OUTCOME_BLOCKED, *unpriced);
  // What a late result cost counts all the same.
  if (!taken && command.usage) advance(txn);
  return taken;
}

status release_attempts(transaction& txn, const release& command) {
  txn.logged_command().mutable_release()->set_interrupted(command.interrupted);
  // Its processes are known to be gone, which is all that a cancelled run waits for.
  const bool blameless = command.interrupted || txn.run().cancelling();
  const auto held =
      tasks_where(txn.run(), [&](const v1::TaskRow& row) { return is_held_by(row, txn.sender()); });
  for (const std::string& name : held) {
    end_without_result(txn, attempt_of(txn.run(), txn.run().tasks[name]),
                       blameless ? v1::ENDING_INTERRUPTED : v1::ENDING_LOST,
                       blameless ? "its worker was stopped" : "its worker died");
  }
  return {};
}

status expire_attempt(transaction& txn, const expire& command) {
  if (!is_running(txn.run(), command.attempt)) return {};
  *txn.logged_command().mutable_expire() = command.attempt;
  const bool overdue = txn.run().tasks[command.attempt.task()].attempt().deadline_us() <= txn.now();
  if (overdue && !txn.run().cancelling()) {
    const duration allowed =
        txn.flow().task_for(command.attempt.task()).settings.timeout.value_or(duration());
    end_without_result(txn, command.attempt, v1::ENDING_TIMED_OUT,
                       "it timed out after " + format_duration(allowed));
  } else {
    end_without_result(txn, command.attempt, v1::ENDING_LOST, "its worker fell silent");
  }
  return {};
}

}  // namespace stet::run
