#include "core/run/terms.hpp"

#include "base/text.hpp"
#include "core/team/policy.hpp"
#include "core/team/rights.hpp"

namespace stet::run {

result<v1::Terms> terms_for(transaction& txn, const start& command) {
  if (command.child || !txn.has_team()) return command.terms;
  const v1::Policy& policy = txn.policy();
  STET_TRY(team::check_workflow(policy, txn.flow()));
  STET_TRY(team::check_contract(policy, txn.flow().contract));
  v1::Terms terms = STET_TRY(
      team::terms_under(policy, policy.has_month_ceiling() ? txn.spent_this_month() : v1::Spend(),
                        txn.run().head->spent()));
  terms.set_priority(command.terms.priority());
  // A fork of a private run is made of the same things.
  if (txn.is_private()) terms.set_keeps_private(true);
  return terms;
}

bool needs_permission(const state& run, const workflow::task& task) {
  return !task.effect.empty() &&
         std::ranges::count(run.origin->terms().effects(), task.effect) == 0;
}

std::string principal_of(const transaction& txn, const std::optional<v1::AttemptId>& task) {
  if (task) return team::principal_of_worker(txn.run().tasks[task->task()].attempt().worker());
  return txn.sender().has_rights() ? txn.sender().name() : "";
}

status check_is_no_author(const state& run, const std::string& principal, std::string_view move) {
  if (std::ranges::count(run.place->editors(), principal) == 0) return {};
  return fail(errc::permission_denied, "`", principal, "` has edited this work, and so cannot ",
              move, " in any role; leave that to another");
}

}  // namespace stet::run
