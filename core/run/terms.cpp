// What a team holds its runs, and its people, to.

#include "base/text.hpp"
#include "core/run/rules.hpp"
#include "core/team/policy.hpp"
#include "core/team/rights.hpp"

namespace stet::run {

result<v1::Terms> terms_for(draft& to, const start& asked) {
  if (asked.child || to.with().policy == nullptr) return asked.terms;
  const v1::Policy& policy = to.policy();
  STET_TRY(team::check_workflow(policy, to.flow()));
  STET_TRY(team::check_contract(policy, to.flow().contract));
  v1::Terms terms = STET_TRY(
      team::terms_under(policy, policy.has_month_ceiling() ? to.spent_this_month() : v1::Spend(),
                        to.run().head->spent()));
  terms.set_priority(asked.terms.priority());
  // A fork of a private run is made of the same things.
  if (to.is_private()) terms.set_keeps_private(true);
  return terms;
}

bool needs_leave(const state& run, const workflow::task& task) {
  return !task.effect.empty() &&
         std::ranges::count(run.origin->terms().effects(), task.effect) == 0;
}

std::string principal_of(const draft& to, const std::optional<v1::AttemptId>& task) {
  if (task) return team::principal_of_worker(to.run().tasks[task->task()].attempt().worker());
  return to.asked().by.has_rights() ? to.asked().by.name() : "";
}

status check_is_no_editor(const state& run, const std::string& principal, std::string_view move) {
  if (std::ranges::count(run.place->editors(), principal) == 0) return {};
  return fail(errc::permission_denied, "`", principal, "` has edited this work, and so cannot ",
              move, " in any role; leave that to another");
}

status check_may_answer(const draft& to, const v1::Question& question) {
  const v1::Rights& rights = team::rights_of(to.asked().by);
  if (const auto role = to.flow().roles.find(question.role());
      role != to.flow().roles.end() && team::may_act_as(rights, role->first) &&
      !authority::may_act_as(to.asked().by, role->second))
    return fail(errc::permission_denied, "`", to.asked().by.name(),
                "` is not among the `members` of the role `", role->first, "`; leave `",
                question.id(), "` to one who is");
  const bool is_a_judgment =
      question.kind() < v1::Question::KIND_NOTICE || question.kind() == v1::Question::KIND_REVIEW;
  if (team::may_act_as(rights, question.role()) || (!is_a_judgment && question.role().empty()))
    return {};
  return fail(errc::permission_denied, "`", to.asked().by.name(), "` may not answer `",
              question.id(), "`, which needs the permission `approve`",
              question.role().empty() ? "" : cat(" with the role `", question.role(), "`"),
              "; an administrator grants that in the team's policy");
}

}  // namespace stet::run
