#include "core/run/roster.hpp"

#include "base/text.hpp"
#include "core/operations/address.hpp"
#include "core/operations/agent_state.hpp"
#include "core/operations/ledger.hpp"
#include "core/run/assignment.hpp"

namespace stet::run {
namespace {

using sight = v1::Sighting;

/// One that is running, or else the last to have begun.
const v1::TaskRow* latest_task(const state& run, const std::string& role) {
  const auto order = [](const v1::TaskRow& of) {
    return std::pair(of.status() == v1::TASK_STATUS_RUNNING, of.started_us());
  };
  const v1::TaskRow* latest = nullptr;
  for (const auto& row : run.tasks) {
    if (row->queued().role() != role || !row->has_attempt()) continue;
    if (latest == nullptr || order(*latest) < order(*row)) latest = &*row;
  }
  return latest;
}

/// A role with no terminal lives only in its attempts, whose leases tell whether it is alive.
void describe_role(const state& run, const v1::AgentObserved& reported, v1::Agent& made) {
  const auto see = [&](sight::State state, std::string_view detail, time_us since) {
    *made.mutable_seen() = operations::sighting(state, sight::SOURCE_PROCESS, detail, since);
  };
  const v1::TaskRow* task = latest_task(run, operations::role_in(made.address()));
  if (task == nullptr) {
    see(sight::STATE_UNKNOWN, "", run.head->started_us());
    return;
  }
  *made.mutable_attempt() = attempt_of(run, *task);
  made.set_alive(task->status() == v1::TASK_STATUS_RUNNING);
  if (is_running(run, reported.attempt()) && reported.has_seen()) {
    *made.mutable_seen() = reported.seen();
    *made.mutable_attempt() = reported.attempt();
  } else if (made.alive()) {
    see(sight::STATE_WORKING, "", task->started_us());
  } else if (is_unfinished(*task) && task->abandoned().end().ending() == v1::ENDING_LOST) {
    made.set_stale(task->abandoned().reason());
    see(sight::STATE_UNKNOWN, made.stale(), task->queued_us());
  } else {
    see(sight::STATE_IDLE, "", std::max(task->finished_us(), task->queued_us()));
  }
}

void describe_terminal(const v1::AgentRow& row, v1::Agent& made) {
  const v1::AgentObserved& latest = row.latest();
  *made.mutable_terminal() = row.terminal();
  *made.mutable_seen() = latest.seen();
  if (latest.silent())
    *made.mutable_seen() = operations::sighting(sight::STATE_UNKNOWN, sight::SOURCE_PROCESS,
                                                latest.stale(), latest.seen().since_us());
  if (latest.has_attempt()) *made.mutable_attempt() = latest.attempt();
  made.set_stale(latest.stale());
  made.set_alive(row.alive());
  made.set_stopping(row.stopping());
  made.set_incarnation(row.incarnation());
  made.set_turn(latest.turn());
  made.set_conversation(latest.conversation());
  made.set_needs_briefing(latest.needs_briefing());
}

}  // namespace

result<std::string> address_of_token(const state& run, const caller& by) {
  if (by.task) {
    if (!is_running(run, *by.task)) return attempt_is_over();
    return operations::address_of(by.task->run(), run.tasks[by.task->task()].queued().role());
  }
  const v1::AgentId id = by.agent.value_or(v1::AgentId());
  const v1::AgentRow& row = run.agents[id.address()];
  if (row.alive() && row.incarnation() == id.incarnation()) return id.address();
  return fail(errc::unauthenticated, "incarnation ", id.incarnation(), " of `", id.address(),
              "` has ended, and its token with it");
}

bool has_mailbox(const state& run, const workflow::model& flow, const std::string& address) {
  return address == operations::operator_address || run.agents.find(address) != nullptr ||
         flow.roles.contains(operations::role_in(address));
}

error no_such_agent(const state& run, const workflow::model& flow, const std::string& address) {
  const std::string role = operations::role_in(address);
  if (role.empty())
    return fail(errc::not_found, "there is no agent `", address, "`; `stet agent list` shows them");
  return fail(errc::not_found, "the run `", run.head->id(), "` has no role `", role, "`",
              suggest(role, workflow::names_in(flow.roles)));
}

std::vector<std::string> agents_in(const state& run, const workflow::model& flow) {
  if (!run.is_run() && run.agents.size() > 0) return {(*run.agents.begin())->name()};
  std::vector<std::string> all;
  for (const auto& [name, role] : flow.roles) {
    const std::string address = operations::address_of(run.head->id(), name);
    if (role.kind == workflow::role_kind::agent || run.agents.find(address) != nullptr)
      all.push_back(address);
  }
  return all;
}

std::vector<std::string> contacts_of(const state& run, const workflow::model& flow,
                                     const std::string& address) {
  const auto& talk = run.agents[address].terminal().talk();
  const auto role = flow.roles.find(operations::role_in(address));
  if (role == flow.roles.end()) return {talk.begin(), talk.end()};
  std::vector<std::string> all;
  for (const std::string& name : role->second.contacts)
    all.push_back(flow.roles.contains(name) ? operations::address_of(run.head->id(), name) : name);
  return all;
}

v1::Agent describe_agent(const state& run, const std::string& address) {
  v1::Agent made;
  made.set_address(address);
  const v1::AgentRow& row = run.agents[address];
  row.has_terminal() ? describe_terminal(row, made) : describe_role(run, row.latest(), made);
  const auto unread = run.unread.starting_with(operations::rows_of(address));
  made.set_unread(unread.size());
  if (!unread.empty()) made.set_mailbox_mark(unread.front()->name() + unread.back()->name());
  made.set_dead_letters(std::ranges::count(
      run.dead, address, [](const auto& each) -> auto& { return each->letter().mail().from(); }));
  for (const auto& each : run.ledger.starting_with(operations::rows_of(address)))
    *made.add_ledger() = each->obligation();
  made.set_lane(operations::lane_of(made));
  return made;
}

const v1::Prompt* next_prompt(const v1::AgentRow& agent) {
  const v1::Prompt* next = nullptr;
  for (const v1::Prompt& each : agent.prompts()) {
    if (each.status() != v1::Prompt::STATUS_QUEUED) continue;
    // Keys that answer a dialog must not wait behind a prompt that waits for them.
    if (next == nullptr || (each.forced() && !next->forced())) next = &each;
  }
  return next;
}

}  // namespace stet::run
