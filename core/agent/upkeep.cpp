#include "core/agent/upkeep.hpp"

#include "base/text.hpp"
#include "base/words.hpp"
#include "core/mail/expiry.hpp"

namespace stet::agent {
namespace {

/// Work that was not accepted is worth asking its author about.
constexpr duration time_kept_after_run = std::chrono::days(1);

time_us due_time(const v1::Prompt& prompt) {
  return prompt.status() == v1::Prompt::STATUS_QUEUED ? prompt.deadline_us() : 0;
}

time_us due_time(const mail::host& host, const v1::AgentRow& row) {
  const bool is_left = row.alive() ? !row.stopping() : !row.latest().stale().empty();
  if (!host.ended() || !is_left) return 0;
  return later(host.place->ended_us(),
               is_done_with_agents(host) ? duration() : time_kept_after_run);
}

void stop_with_its_run(mail::transaction& txn, const v1::AgentRow& row) {
  const std::string reason = cat("its run ended ", word(txn.host().place->end().outcome()));
  if (row.alive() && !row.latest().silent()) {
    v1::AgentStopRequested stop;
    stop.set_agent(row.name());
    stop.set_reason(reason);
    txn.record(std::move(stop));
  } else {
    v1::AgentEnded ended;
    ended.set_agent(row.name());
    ended.set_reason(reason);
    txn.record(std::move(ended));
  }
}

}  // namespace

time_us upkeep_time(const mail::host& host) {
  time_us next = mail::next_expiry(host);
  for (const auto& row : host.rows.agents) {
    next = mail::earlier(next, due_time(host, *row));
    for (const v1::Prompt& prompt : row->prompts()) next = mail::earlier(next, due_time(prompt));
  }
  // What a full batch left over is due anew, and so is noticed.
  return next == 0 ? 0 : std::max(next, host.rows.head->updated_us());
}

bool is_done_with_agents(const mail::host& host) {
  const v1::Outcome outcome = host.place->end().outcome();
  return outcome == v1::OUTCOME_ACCEPTED || outcome == v1::OUTCOME_CANCELLED ||
         host.place->erased();
}

void keep_up(mail::transaction& txn) {
  mail::expire_due(txn);
  for (const auto& agent : table(txn.rows().agents)) {
    if (is_due(txn, due_time(txn.host(), *agent))) stop_with_its_run(txn, *agent);
  }
  for (const auto& agent : table(txn.rows().agents)) {
    for (const v1::Prompt& prompt : agent->prompts()) {
      if (!is_due(txn, due_time(prompt))) continue;
      v1::PromptMoved moved;
      moved.set_agent(agent->name());
      moved.set_id(prompt.id());
      moved.set_status(v1::Prompt::STATUS_NOT_SUBMITTED);
      moved.set_reason(
          cat("it was still ", word(agent->latest().seen().state()), " when the time was up"));
      txn.record(std::move(moved));
    }
  }
}

}  // namespace stet::agent
