#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/operating.hpp"
#include "core/run/rules.hpp"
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

status take_result(draft& to, const finish& asked) {
  const v1::AttemptId& id = asked.attempt;
  const v1::TaskRow& row = to.run().tasks[id.task()];
  const bool is_late = !is_running(to.run(), id);
  // A lost attempt has been paid for with a retry. Only a real result can still replace that.
  if (!awaits_result(to.run(), id) || (is_late && asked.end.ending() != v1::ENDING_EXITED) ||
      (is_late && asked.end.exit_code() == try_again_code)) {
    keep_edit(to, asked);
    return fail(errc::failed_precondition, "attempt ", id.attempt(), " of `", clip(id.task(), 200),
                "` in visit ", id.visit(), " is over or was superseded; drop its result");
  }
  if (row.attempt().worker() != to.asked().by.name()) {
    return fail(errc::permission_denied, "another worker holds this attempt; drop its result");
  }
  settle(to, asked);
  return {};
}

void end_without_result(draft& to, const v1::AttemptId& attempt, v1::Ending ending,
                        std::string detail) {
  finish none{.attempt = attempt, .detail = std::move(detail)};
  none.end.set_attempt(attempt.attempt());
  none.end.set_ending(ending);
  settle(to, none);
}

}  // namespace

void begin_attempt(draft& to, const std::string& name, const std::vector<v1::Label>& labels) {
  const v1::TaskRow& row = to.run().tasks[name];
  const workflow::task& task = to.flow().task_for(name);
  const v1::Subject& subject = to.subject();
  v1::AttemptStarted started;
  started.set_task(name);
  started.set_visit(row.visit());
  started.set_attempt(row.attempt().attempt() + 1);
  started.set_worker(to.asked().by.name());
  started.mutable_labels()->Add(labels.begin(), labels.end());
  started.set_nonce(hex(sha256(to.with().entropy, name).substr(0, 16)));
  const bool mends = task.edits && !subject.mended().empty();
  started.set_subject(row.queued().has_pairing() ? row.queued().pairing().subject()
                      : mends                    ? subject.mended()
                                                 : subject.digest());
  started.set_deadline_us(later(to.now(), task.settings.timeout.value_or(duration())));
  if (const auto share =
          task.role->kind == workflow::role_kind::agent ? cap_for_attempt(to) : std::nullopt)
    started.set_usd_cap(*share);
  if (task.role->kind == workflow::role_kind::agent && !task.adopt)
    *started.mutable_performer() = performer_of(to, task, labels);
  to.record_asked(std::move(started), task.role->name);
  to.grant(name);
}

void restart_attempt(draft& to, const std::string& task, const std::string& reason) {
  const v1::TaskRow& row = to.run().tasks[task];
  const workflow::task& declared = to.flow().task_for(task);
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
  if (held && !is_asked) ask_outcome(to, task, reason);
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

  if (to.run().origin->own_worker() && !to.run().tasks[asked.task].queued().external())
    finish_unfit_tasks(to, asked);
  // The dispatcher proposes them one by one, as their queues have room.
  if (asked.task.empty() && to.run().origin->terms().is_rationed()) return {};
  auto queued = tasks_where(to.run(), [&](const v1::TaskRow& row) {
    return row.status() == v1::TASK_STATUS_QUEUED && is_wanted(row) &&
           lacking(row.queued().capabilities(), asked.offers).empty();
  });
  std::ranges::stable_sort(queued, {}, workflow::index_in);
  if (queued.size() > asked.slots) queued.resize(asked.slots);
  const auto spends = [&](const std::string& name) {
    const workflow::task& task = to.flow().task_for(name);
    return task.role->kind == workflow::role_kind::agent && !task.adopt;
  };
  if (std::ranges::any_of(queued, spends) && ends_at_month_ceiling(to)) return {};
  for (const std::string& name : queued) {
    if (!to.is_full()) begin_attempt(to, name, asked.labels);
  }
  // The next elements take their places.
  if (!queued.empty() && workflow::index_in(queued.back())) advance(to);
  return {};
}

status on(draft& to, const finish& asked) {
  // A late result's cost counts, so it must at least come from one who could have had the task.
  if (team::is_of_the_pool(to.asked().by.name()) &&
      !team::is_of_the_pool(to.run().tasks[asked.attempt.task()].attempt().worker()))
    return fail(errc::failed_precondition,
                "the common pool does not hold that attempt; drop its result");
  to.withhold_too(asked.stored);
  const std::optional<std::string> unpriced =
      asked.usage ? record_usage(to, asked.attempt.task(), *asked.usage) : std::nullopt;
  const status taken = take_result(to, asked);
  // An agent that was stopped from outside had no chance to tell its cost.
  const bool was_cut_off =
      to.run().rules().excuses_cut_off_costs &&
      (asked.end.ending() == v1::ENDING_INTERRUPTED || asked.end.ending() == v1::ENDING_LOST);
  if (unpriced && !was_cut_off && !to.run().ended() && !to.run().cancelling())
    end_run(to, v1::OUTCOME_BLOCKED, *unpriced);
  // What a late result cost counts all the same.
  if (!taken && asked.usage) advance(to);
  return taken;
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
        to.flow().task_for(asked.attempt.task()).settings.timeout.value_or(duration());
    end_without_result(to, asked.attempt, v1::ENDING_TIMED_OUT,
                       "it timed out after " + format_duration(allowed));
  } else {
    end_without_result(to, asked.attempt, v1::ENDING_LOST, "its worker fell silent");
  }
  return {};
}

}  // namespace stet::run
