// Changes to what a run in flight is held to.

#include <algorithm>

#include "base/text.hpp"
#include "core/run/assignment.hpp"
#include "core/run/rules.hpp"
#include "core/subject/edit.hpp"
#include "core/team/policy.hpp"

namespace stet::run {
namespace {

status check_reason(const std::string& reason) {
  return trim(reason).empty() ? invalid("give a reason, which the run's record will show")
                              : status();
}

/// Approvals have lapsed, so an effect that has yet to begin needs a new one.
void hold_effects(draft& to) {
  const table<v1::TaskRow> before = to.run().tasks;
  for (const auto& row : before) {
    const bool is_to_begin =
        row->status() == v1::TASK_STATUS_QUEUED || row->status() == v1::TASK_STATUS_RETRYING;
    if (is_to_begin && needs_leave(to.run(), to.flow().task_for(row->name())))
      hold_again(to, row->name());
  }
}

/// Whether the task is a source of any of this evidence.
bool gives_any(const workflow::task& task, const std::set<std::string>& names) {
  return std::ranges::any_of(
      task.evidence, [&](const evidence::source* source) { return names.contains(source->name); });
}

/// Its elements would be read under two contracts.
status check_no_fan_is_cut(const draft& to, const workflow::model& after,
                           const std::set<std::string>& changed) {
  for (const workflow::task* task : after.states.at(to.run().at()).tasks) {
    if (task->for_each && is_unfinished(to.run().tasks[task->name]) && gives_any(*task, changed))
      return fail(errc::failed_precondition, "the elements of `", task->name,
                  "` are making that evidence now; amend once they have joined");
  }
  return {};
}

/// The current state's tasks make their evidence again, where the amendment has changed it.
void renew_evidence(draft& to, const std::set<std::string>& changed) {
  for (const workflow::task* task : to.here().tasks) {
    const v1::TaskRow& row = to.run().tasks[task->name];
    if (row.visit() != to.run().visit() || to.run().ended() || !gives_any(*task, changed)) continue;
    // Its pairings start again, from the subject.
    const bool begins_anew =
        (!is_unfinished(row) || row.queued().has_pairing()) && task->effect.empty();
    if (awaits_result(to.run(), attempt_of(to.run(), row)))
      restart_attempt(to, task->name, "the contract was amended");
    if (begins_anew) begin_task(to, *task, task->name);
  }
}

}  // namespace

result<v1::Subject> hold_to(draft& to, const evidence::contract& terms, v1::Subject subject) {
  // A folder that has yet to be fetched passes as empty, so each round asks for a whole level.
  subject::forest trees([&](const std::string& digest) -> result<std::string> {
    const std::string* content = to.fetch(digest);
    return content != nullptr ? *content : "";
  });
  v1::Subject held = STET_TRY(
      subject::hold_to_base(trees, std::move(subject), to.run().origin->base(), terms.protect));
  for (std::string& folder : trees.take_new_folders()) to.packing().set_aside(std::move(folder));
  return held;
}

status check_base_was_measured(const evidence::contract& earlier, const evidence::contract& after) {
  const auto& before = earlier.sources;
  const std::vector<std::string> new_labels = lacking(after.cohort, earlier.cohort);
  for (const auto& [name, source] : after.sources) {
    if (source.compare && source.compare->against_base && !new_labels.empty()) {
      return fail(errc::failed_precondition, "the base was measured without the label `",
                  new_labels.front(), "`; leave it out of `cohort`, or start a new run");
    }
    const auto old = before.find(name);
    const auto measure = [](const evidence::source& of) {
      return std::tuple(of.tasks.back(), of.format, of.file, of.journey, of.hidden,
                        of.change.has_value());
    };
    if (!source.needs_base() || (old != before.end() && old->second.needs_base() &&
                                 measure(old->second) == measure(source)))
      continue;
    return fail(
        errc::failed_precondition, "`", name,
        "` needs the base measured in a way that it was not; keep its `from`, `format`, `file` "
        "and journey as they were, leave out `tests`, `keep_cases` and `baseline: base`, or start "
        "a new "
        "run");
  }
  return {};
}

v1::Subject under_contract(draft& to, v1::Subject subject) {
  if (!to.run().place->has_amendment() && !to.run().origin->has_fork()) return subject;
  // Only a damaged store fails this, and the subject then counts as it was last described.
  result<v1::Subject> held = hold_to(to, to.flow().contract, subject);
  return held ? *std::move(held) : std::move(subject);
}

status on(draft& to, const waive& asked) {
  advance(to);
  STET_TRY(check_movable(to, asked.sender));
  const std::string role =
      STET_TRY(sender_of(to, asked.sender).role_that_may(&workflow::role::waives, "waive"));
  STET_TRY(check_is_no_editor(to.run(), principal_of(to, asked.sender), "waive its claims"));
  STET_TRY(check_reason(asked.reason));
  const evidence::contract& terms = to.flow().contract;
  if (terms.find_claim(asked.claim) == nullptr) {
    std::vector<std::string> names(terms.claims.size());
    std::ranges::transform(terms.claims, names.begin(), &evidence::claim::name);
    return fail(errc::not_found, "the contract has no claim `", clip(asked.claim, 140), "`",
                suggest(asked.claim, names));
  }
  STET_TRY(check_subject(to.run(), asked.subject, asked.sender));
  v1::ClaimWaived waived;
  v1::Waiver& waiver = *waived.mutable_waiver();
  waiver.set_claim(asked.claim);
  waiver.set_subject(to.subject().digest());
  waiver.set_reason(clip(asked.reason, 1000));
  *waiver.mutable_by() = to.asked().by;
  waiver.mutable_by()->set_role(role);
  to.record_asked(std::move(waived), role);
  hold_effects(to);
  return {};
}

status on(draft& to, const amend& asked) {
  advance(to);
  STET_TRY(check_movable(to, asked.sender));
  const std::string role =
      STET_TRY(sender_of(to, asked.sender).role_that_may(&workflow::role::amends, "amend"));
  STET_TRY(check_is_no_editor(to.run(), principal_of(to, asked.sender), "amend its contract"));
  STET_TRY(check_reason(asked.reason));
  const evidence::contract& terms = asked.flow->contract;
  if (terms.claims.empty())
    return invalid(
        "the new contract has no claim, and it replaces the whole of the old; give it all");
  if (terms.digest == to.flow().contract.digest)
    return fail(errc::failed_precondition,
                "that contract asks for just what the run's own does; change it, or leave it");
  if (!to.run().is_child()) STET_TRY(team::check_contract(to.policy(), terms));
  STET_TRY(check_hidden_was_sent(*asked.flow));
  STET_TRY(check_base_was_measured(to.flow().contract, terms));

  const evidence::difference changed = evidence::compare_contracts(to.flow().contract, terms);
  STET_TRY(check_no_fan_is_cut(to, *asked.flow, changed.evidence));
  workflow::model_ptr flow =
      asked.flow->with_plans ? STET_TRY(with_plans(to, *asked.flow)) : asked.flow;
  v1::ContractAmended amended;
  amended.set_definition(asked.definition);
  amended.set_contract(terms.digest);
  amended.set_reason(clip(asked.reason, 2000));
  amended.mutable_claims()->Add(changed.claims.begin(), changed.claims.end());
  amended.mutable_evidence()->Add(changed.evidence.begin(), changed.evidence.end());
  *amended.mutable_subject() = STET_TRY(hold_to(to, terms, to.subject()));
  to.record_asked(std::move(amended), role);
  to.go_by(std::move(flow));
  hold_effects(to);
  renew_evidence(to, changed.evidence);
  weigh_claims(to, to.subject().digest());
  return {};
}

}  // namespace stet::run
