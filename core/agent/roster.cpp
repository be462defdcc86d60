#include "core/agent/roster.hpp"

#include "core/agent/sightings.hpp"

namespace stet::agent {
namespace {

/// One that is running, or else the last to have begun.
const v1::TaskRow* latest_task(const mail::host& host, const std::string& role) {
  const auto order = [](const v1::TaskRow& row) {
    return std::pair(row.status() == v1::TASK_STATUS_RUNNING, row.started_us());
  };
  const v1::TaskRow* latest = nullptr;
  for (const auto& row : *host.tasks) {
    if (row->queued().role() != role || !row->has_attempt()) continue;
    if (latest == nullptr || order(*latest) < order(*row)) latest = &*row;
  }
  return latest;
}

/// A role with no terminal lives only in its attempts, whose leases tell whether it is alive.
void describe_role(const mail::host& host, const v1::AgentObserved& reported, v1::Agent& made) {
  const auto see = [&](v1::Sighting::State state, std::string_view detail, time_us since_us) {
    *made.mutable_seen() = sighting(state, v1::Sighting::SOURCE_PROCESS, detail, since_us);
  };
  const v1::TaskRow* task =
      host.is_run() ? latest_task(host, mail::role_in(made.address())) : nullptr;
  if (task == nullptr) {
    see(v1::Sighting::STATE_UNKNOWN, "", host.rows.head->started_us());
    return;
  }
  v1::AttemptId& attempt = *made.mutable_attempt();
  attempt.set_run(host.rows.head->id());
  attempt.set_task(task->name());
  attempt.set_visit(task->visit());
  attempt.set_attempt(task->attempt().attempt());
  const bool is_to_be_retried = task->status() == v1::TASK_STATUS_QUEUED ||
                                task->status() == v1::TASK_STATUS_RETRYING ||
                                task->status() == v1::TASK_STATUS_HELD;
  made.set_alive(task->status() == v1::TASK_STATUS_RUNNING);
  if (host.is_running(reported.attempt()) && reported.has_seen()) {
    *made.mutable_seen() = reported.seen();
    *made.mutable_attempt() = reported.attempt();
  } else if (made.alive()) {
    see(v1::Sighting::STATE_WORKING, "", task->started_us());
  } else if (is_to_be_retried && task->abandoned().end().ending() == v1::ENDING_LOST) {
    made.set_stale(task->abandoned().reason());
    see(v1::Sighting::STATE_UNKNOWN, made.stale(), task->queued_us());
  } else {
    see(v1::Sighting::STATE_IDLE, "", std::max(task->finished_us(), task->queued_us()));
  }
}

void describe_terminal(const v1::AgentRow& row, v1::Agent& made) {
  const v1::AgentObserved& latest = row.latest();
  *made.mutable_terminal() = row.terminal();
  *made.mutable_seen() = latest.seen();
  if (latest.silent())
    *made.mutable_seen() = sighting(v1::Sighting::STATE_UNKNOWN, v1::Sighting::SOURCE_PROCESS,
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

std::vector<std::string> agents_in(const mail::host& host) {
  std::vector<std::string> all;
  if (!host.is_run()) {
    for (const auto& row : host.rows.agents) all.push_back(row->name());
    return all;
  }
  for (const auto& [name, role] : host.flow->roles) {
    const std::string address = mail::address_of(host.rows.head->id(), name);
    if (role.kind == workflow::role_kind::agent || host.rows.agents.find(address) != nullptr)
      all.push_back(address);
  }
  return all;
}

v1::Agent describe_agent(const mail::host& host, const std::string& address) {
  v1::Agent made;
  made.set_address(address);
  const v1::AgentRow& row = host.rows.agents[address];
  if (row.has_terminal()) {
    describe_terminal(row, made);
  } else {
    describe_role(host, row.latest(), made);
  }
  const auto unread = host.rows.unread.starting_with(mail::rows_of(address));
  made.set_unread(unread.size());
  if (!unread.empty()) made.set_mailbox_mark(unread.front()->name() + unread.back()->name());
  made.set_dead_letters(std::ranges::count(host.rows.dead, address, [](const auto& each) -> auto& {
    return each->letter().mail().from();
  }));
  for (const auto& each : host.rows.ledger.starting_with(mail::rows_of(address)))
    *made.add_ledger() = each->obligation();
  made.set_lane(lane_of(made));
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

}  // namespace stet::agent
