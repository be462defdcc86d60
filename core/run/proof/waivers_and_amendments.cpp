#include "core/run/proof/waivers_and_amendments.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/run/attempts/assignment.hpp"
#include "core/run/attempts/leases.hpp"
#include "core/run/fleet/plans.hpp"
#include "core/run/lifecycle.hpp"
#include "core/run/machine/advance.hpp"
#include "core/run/machine/signals.hpp"
#include "core/run/proof/acceptance.hpp"
#include "core/run/tasks/queuing.hpp"
#include "core/run/terms.hpp"
#include "core/subject/edit.hpp"
#include "core/team/policy.hpp"

namespace stet::run {
namespace {

/// The role in which the sender of a waiver or an amendment has the `right` to it, if the run can
/// take one now. `verb` and `object` name the move in a refusal.
template <class Command>
result<std::string> authorise(transaction& txn, const Command& command,
                              bool workflow::role::* right, std::string_view verb,
                              std::string_view object) {
  advance(txn);
  STET_TRY(check_movable(txn, command.sender));
  std::string role = STET_TRY(sender_of(txn, command.sender).role_that_may(right, verb));
  STET_TRY(
      check_is_no_author(txn.run(), principal_of(txn, command.sender), cat(verb, " ", object)));
  if (trim(command.reason).empty())
    return invalid("give a reason, which the run's record will show");
  return role;
}

/// Approvals have lapsed, so an effect that has yet to begin needs a new one.
void hold_effects(transaction& txn) {
  const table<v1::TaskRow> before = txn.run().tasks;
  for (const auto& row : before) {
    const bool is_to_begin =
        row->status() == v1::TASK_STATUS_QUEUED || row->status() == v1::TASK_STATUS_RETRYING;
    if (is_to_begin && needs_permission(txn.run(), txn.flow().task_for(row->name())))
      hold_again(txn, row->name());
  }
}

/// Whether the task is a source of any of this evidence.
bool gives_any(const workflow::task& task, const std::set<std::string>& names) {
  return std::ranges::any_of(
      task.evidence, [&](const evidence::source* source) { return names.contains(source->name); });
}

/// Refuses to change evidence that a `for_each` task is making: its elements would be read under
/// two contracts.
status check_no_for_each_is_cut(const transaction& txn, const workflow::model& new_flow,
                                const std::set<std::string>& changed) {
  for (const workflow::task* task : new_flow.states.at(txn.run().at()).tasks) {
    if (task->for_each && is_unfinished(txn.run().tasks[task->name]) && gives_any(*task, changed))
      return fail(errc::failed_precondition, "the elements of `", task->name,
                  "` are making that evidence now; amend once they have joined");
  }
  return {};
}

/// The current state's tasks make their evidence again, where the amendment has changed it.
void renew_evidence(transaction& txn, const std::set<std::string>& changed) {
  for (const workflow::task* task : txn.here().tasks) {
    const v1::TaskRow& row = txn.run().tasks[task->name];
    if (row.visit() != txn.run().visit() || txn.run().ended() || !gives_any(*task, changed))
      continue;
    // Its pairings start again, from the subject.
    const bool begins_anew =
        (!is_unfinished(row) || row.queued().has_pairing()) && task->effect.empty();
    if (awaits_result(txn.run(), attempt_of(txn.run(), row)))
      restart_attempt(txn, task->name, "the contract was amended");
    if (begins_anew) begin_task(txn, *task, task->name);
  }
}

}  // namespace

result<v1::Subject> hold_to(transaction& txn, const evidence::contract& terms,
                            v1::Subject subject) {
  subject::forest trees = txn.trees();
  v1::Subject held = STET_TRY(
      subject::hold_to_base(trees, std::move(subject), txn.run().origin->base(), terms.protect));
  for (std::string& folder : trees.take_new_folders()) txn.packing().set_aside(std::move(folder));
  return held;
}

status check_base_was_measured(const evidence::contract& old_terms,
                               const evidence::contract& new_terms) {
  const auto& before = old_terms.sources;
  const std::vector<std::string> new_labels = lacking(new_terms.cohort, old_terms.cohort);
  for (const auto& [name, source] : new_terms.sources) {
    if (source.compare && source.compare->against_base && !new_labels.empty()) {
      return fail(errc::failed_precondition, "the base was measured without the label `",
                  new_labels.front(), "`; leave it out of `cohort`, or start a new run");
    }
    const auto old = before.find(name);
    const auto measure = [](const evidence::source& source) {
      return std::tuple(source.tasks.back(), source.format, source.file, source.journey,
                        source.hidden, source.change.has_value());
    };
    if (!source.needs_base() || (old != before.end() && old->second.needs_base() &&
                                 measure(old->second) == measure(source)))
      continue;
    return fail(
        errc::failed_precondition, "`", name,
        "` needs the base measured in a way that it was not; keep its `from`, `format`, `file` "
        "and journey as they were, leave out `tests`, `keep_cases` and `baseline: base`, or start "
        "a new run");
  }
  return {};
}

v1::Subject under_contract(transaction& txn, v1::Subject subject) {
  if (!txn.run().place->has_amendment() && !txn.run().origin->has_fork()) return subject;
  // Only a damaged store fails this, and the subject then counts as it was last described.
  result<v1::Subject> held = hold_to(txn, txn.flow().contract, subject);
  return held ? *std::move(held) : std::move(subject);
}

status waive_claim(transaction& txn, const waive& command) {
  const std::string role =
      STET_TRY(authorise(txn, command, &workflow::role::waives, "waive", "its claims"));
  const evidence::contract& terms = txn.flow().contract;
  if (terms.find_claim(command.claim) == nullptr) {
    std::vector<std::string> names(terms.claims.size());
    std::ranges::transform(terms.claims, names.begin(), &evidence::claim::name);
    return fail(errc::not_found, "the contract has no claim `", clip(command.claim, 140), "`",
                suggest(command.claim, names));
  }
  STET_TRY(check_subject(txn.run(), command.subject, command.sender));
  v1::ClaimWaived waived;
  v1::Waiver& waiver = *waived.mutable_waiver();
  waiver.set_claim(command.claim);
  waiver.set_subject(txn.subject().digest());
  waiver.set_reason(clip(command.reason, 1000));
  *waiver.mutable_by() = txn.sender();
  waiver.mutable_by()->set_role(role);
  txn.record_as_sender(std::move(waived), role);
  hold_effects(txn);
  return {};
}

status amend_contract(transaction& txn, const amend& command) {
  const std::string role =
      STET_TRY(authorise(txn, command, &workflow::role::amends, "amend", "its contract"));
  const evidence::contract& terms = command.flow->contract;
  if (terms.claims.empty())
    return invalid(
        "the new contract has no claim, and it replaces the whole of the old; give it all");
  if (terms.digest == txn.flow().contract.digest)
    return fail(errc::failed_precondition,
                "that contract asks for just what the run's own does; change it, or leave it");
  if (!txn.run().is_child()) STET_TRY(team::check_contract(txn.policy(), terms));
  STET_TRY(check_hidden_was_sent(*command.flow));
  STET_TRY(check_base_was_measured(txn.flow().contract, terms));

  const evidence::difference changed = evidence::compare_contracts(txn.flow().contract, terms);
  STET_TRY(check_no_for_each_is_cut(txn, *command.flow, changed.evidence));
  workflow::model_ptr flow =
      command.flow->with_plans ? STET_TRY(with_plans(txn, *command.flow)) : command.flow;
  v1::ContractAmended amended;
  amended.set_definition(command.definition);
  amended.set_contract(terms.digest);
  amended.set_reason(clip(command.reason, 2000));
  amended.mutable_claims()->Add(changed.claims.begin(), changed.claims.end());
  amended.mutable_evidence()->Add(changed.evidence.begin(), changed.evidence.end());
  *amended.mutable_subject() = STET_TRY(hold_to(txn, terms, txn.subject()));
  txn.record_as_sender(std::move(amended), role);
  txn.go_by(std::move(flow));
  hold_effects(txn);
  renew_evidence(txn, changed.evidence);
  weigh_claims(txn, txn.subject().digest());
  return {};
}

}  // namespace stet::run
