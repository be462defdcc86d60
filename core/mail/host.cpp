#include "core/mail/host.hpp"

#include "base/text.hpp"

namespace stet::mail {

bool host::is_running(const v1::AttemptId& attempt) const {
  if (!is_run()) return false;
  const v1::TaskRow& task = (*tasks)[attempt.task()];
  return task.status() == v1::TASK_STATUS_RUNNING && task.visit() == attempt.visit() &&
         task.attempt().attempt() == attempt.attempt();
}

const workflow::role* host::find_role(const std::string& name) const {
  return flow != nullptr && flow->roles.contains(name) ? &flow->roles.at(name) : nullptr;
}

bool host::has_mailbox(const std::string& address) const {
  return address == operator_address || rows.agents.find(address) != nullptr ||
         find_role(role_in(address)) != nullptr;
}

error host::no_such_agent(const std::string& address) const {
  const std::string role = role_in(address);
  if (role.empty() || flow == nullptr)
    return fail(errc::not_found, "there is no agent `", address, "`; `stet agent list` shows them");
  return fail(errc::not_found, "the run `", rows.head->id(), "` has no role `", role, "`",
              suggest(role, workflow::names_in(flow->roles)));
}

bool host::is_person(const std::string& address) const {
  const workflow::role* role = find_role(role_in(address));
  return role != nullptr ? role->is_person() : address == operator_address;
}

std::vector<std::string> host::contacts_of(const std::string& address) const {
  const auto& talk = rows.agents[address].terminal().talk();
  const workflow::role* role = find_role(role_in(address));
  if (role == nullptr) return {talk.begin(), talk.end()};
  std::vector<std::string> all;
  for (const std::string& name : role->contacts)
    all.push_back(find_role(name) != nullptr ? address_of(rows.head->id(), name) : name);
  return all;
}

result<std::string> host::address_of_token(const stream::caller& caller) const {
  if (caller.task) {
    if (!is_running(*caller.task)) return stream::attempt_is_over();
    return address_of(caller.task->run(), (*tasks)[caller.task->task()].queued().role());
  }
  const v1::AgentId id = caller.agent.value_or(v1::AgentId());
  const v1::AgentRow& row = rows.agents[id.address()];
  if (row.alive() && row.incarnation() == id.incarnation()) return id.address();
  return fail(errc::unauthenticated, "incarnation ", id.incarnation(), " of `", id.address(),
              "` has ended, and its token with it");
}

}  // namespace stet::mail
