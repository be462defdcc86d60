#include "core/authority/sender.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "core/team/rights.hpp"

namespace stet::authority {

bool may_act_as(const v1::Actor& user, const workflow::role& role) {
  if (!user.has_rights()) return true;
  return team::may_act_as(user.rights(), role.name) &&
         (role.members.empty() || std::ranges::count(role.members, user.name()) > 0);
}

sender sender::person(const workflow::model& flow, const v1::Actor& user) {
  const v1::Rights& rights = team::rights_of(user);
  std::vector<const workflow::role*> roles;
  for (const auto& entry : flow.roles) {
    if (entry.second.is_person() && may_act_as(user, entry.second)) roles.push_back(&entry.second);
  }
  sender made(std::move(roles));
  made.is_person_ = true;
  made.is_operator_ = rights.operates();
  made.approves_ = rights.approves();
  return made;
}

std::vector<std::string> senders_of(const workflow::route& route, const workflow::state& state) {
  return route.by.empty() && state.decider ? std::vector{state.decider->role->name} : route.by;
}

std::optional<std::string> sender::role_for(const workflow::route& route,
                                            const workflow::state& state,
                                            const std::vector<std::string>& awaited) const {
  const std::vector<std::string> allowed = senders_of(route, state);
  const bool is_operators = allowed.empty() && is_operator_;
  // To approve takes a person who may, even where any operator can send the event.
  const bool is_unnamed = is_operators && (!route.approves || approves_);
  std::optional<std::string> found = is_unnamed ? std::optional("") : std::nullopt;
  for (const workflow::role* own : roles_) {
    if (!is_operators && std::ranges::count(allowed, own->name) == 0) continue;
    if (route.approves && !own->may_approve()) continue;
    if (route.approves && std::ranges::count(awaited, own->name) > 0) return own->name;
    if (!found) found = own->name;
  }
  return found;
}

result<std::string> sender::role_that_may(bool workflow::role::* right,
                                          std::string_view verb) const {
  const auto found =
      std::ranges::find_if(roles_, [&](const workflow::role* own) { return own->*right; });
  if (found != roles_.end()) return (*found)->name;
  if (!is_person_)
    return fail(errc::permission_denied, "the role `", roles_.front()->name, "` may not ", verb);
  return fail(errc::permission_denied, "no human role of this run may ", verb,
              "; a workflow grants that with `may: [", verb, "]`");
}

}  // namespace stet::authority
