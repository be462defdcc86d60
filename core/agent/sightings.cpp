#include "core/agent/sightings.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace stet::agent {
namespace {

/// An agent that says it is blocked, or done, goes on to end its turn, and its hooks must not then
/// unsay that.
int rank_of(const v1::Sighting& seen) {
  if (seen.source() == v1::Sighting::SOURCE_REPORT)
    return seen.state() == v1::Sighting::STATE_BLOCKED || seen.state() == v1::Sighting::STATE_DONE
               ? 3
               : 2;
  return seen.source() == v1::Sighting::SOURCE_HOOK ? 2 : 1;
}

debt debt_of(const v1::Obligation& entry) {
  return entry.side() == v1::Obligation::SIDE_REPLIER    ? debt::reply_owed
         : entry.stage() == v1::Obligation::STAGE_FILLED ? debt::verdict_owed
                                                         : debt::reply_awaited;
}

std::string list_debts(const v1::Agent& agent, debt kind, std::string_view heading) {
  constexpr std::size_t most = 20;
  std::vector<std::string> entries;
  for (const v1::Obligation& each : debts(agent, kind))
    entries.push_back(
        cat(each.id(), " (", kind == debt::reply_owed ? each.from() : each.to(), ")"));
  return entries.empty() ? "" : cat(heading, first_few(entries, most), "\n");
}

}  // namespace

v1::Sighting sighting(v1::Sighting::State state, v1::Sighting::Source source,
                      std::string_view detail, std::int64_t since_us) {
  v1::Sighting made;
  made.set_state(state);
  made.set_source(source);
  made.set_detail(plain_line(clip(detail, 300)));
  made.set_since_us(since_us);
  return made;
}

bool is_at_rest(v1::Sighting::State state) {
  return state == v1::Sighting::STATE_IDLE || state == v1::Sighting::STATE_DONE;
}

bool is_busy(v1::Sighting::State state) {
  return state == v1::Sighting::STATE_WORKING || state == v1::Sighting::STATE_BLOCKED;
}

bool is_open(const v1::Prompt& prompt) {
  return prompt.status() == v1::Prompt::STATUS_QUEUED ||
         prompt.status() == v1::Prompt::STATUS_TYPING;
}

void observe(v1::AgentObserved& agent, v1::Sighting seen, bool is_fresh_start) {
  const v1::Sighting& before = agent.seen();
  const bool is_said = seen.source() == v1::Sighting::SOURCE_REPORT;
  if (!is_fresh_start && !is_said && rank_of(seen) < rank_of(before)) return;
  const bool has_result =
      before.state() == v1::Sighting::STATE_DONE || (is_busy(before.state()) && agent.turn() > 0);
  if (seen.state() == v1::Sighting::STATE_IDLE && !is_said && has_result)
    seen.set_state(v1::Sighting::STATE_DONE);
  if (seen.state() == v1::Sighting::STATE_WORKING &&
      (!is_busy(before.state()) || agent.turn() == 0))
    agent.set_turn(agent.turn() + 1);
  if (seen.state() == before.state()) seen.set_since_us(before.since_us());
  *agent.mutable_seen() = std::move(seen);
}

std::vector<v1::Obligation> debts(const v1::Agent& agent, debt kind) {
  std::vector<v1::Obligation> found;
  std::ranges::copy_if(agent.ledger(), std::back_inserter(found),
                       [&](const v1::Obligation& each) { return debt_of(each) == kind; });
  return found;
}

v1::Agent::Lane lane_of(const v1::Agent& agent) {
  const auto has = [&](debt kind) { return std::ranges::count(agent.ledger(), kind, debt_of) > 0; };
  if (!agent.stale().empty()) return v1::Agent::LANE_STALE;
  if (has(debt::reply_owed)) return v1::Agent::LANE_PENDING;
  if (has(debt::reply_awaited)) return v1::Agent::LANE_WAITING;
  return agent.seen().state() == v1::Sighting::STATE_UNKNOWN ? v1::Agent::LANE_INITIAL
                                                             : v1::Agent::LANE_READY;
}

v1::WaitAgentResponse weigh_wait(const v1::WaitAgentRequest& wait, const v1::Agent& agent,
                                 bool has_prompts, bool is_over) {
  const auto wants = [&](v1::Sighting::State state) {
    if (wait.states().empty()) return is_at_rest(state) || state == v1::Sighting::STATE_BLOCKED;
    return std::ranges::count(wait.states(), state) > 0 ||
           (state == v1::Sighting::STATE_DONE &&
            std::ranges::count(wait.states(), v1::Sighting::STATE_IDLE) > 0);
  };
  const v1::Sighting::State state = agent.seen().state();
  const bool will_go_on = has_prompts || agent.needs_briefing();
  v1::WaitAgentResponse made;
  *made.mutable_agent() = agent;
  made.set_incarnation(wait.incarnation() != 0 ? wait.incarnation() : agent.incarnation());
  made.set_turn(wait.turn());
  if (wait.turn() == 0 && agent.has_terminal() && !will_go_on &&
      state != v1::Sighting::STATE_UNKNOWN)
    made.set_turn(agent.turn() + (is_at_rest(state) && !wants(state) ? 1 : 0));

  // The turn may have begun, or ended too, between two looks.
  const bool has_begun = made.turn() != 0 && agent.turn() >= made.turn();
  const bool has_ended = has_begun && (agent.turn() > made.turn() || is_at_rest(state));
  const bool is_there =
      wants(state) && agent.turn() >= made.turn() && !(is_at_rest(state) && will_go_on);
  if (made.incarnation() != agent.incarnation()) {
    made.set_hopeless(
        cat("it is now incarnation ", agent.incarnation(), ", and not ", made.incarnation()));
  } else if ((has_begun && wants(v1::Sighting::STATE_WORKING)) ||
             (has_ended ? wants(v1::Sighting::STATE_DONE) : is_there)) {
    made.set_met(true);
  } else if (has_ended) {
    made.set_hopeless(cat("its turn ", made.turn(), " is over"));
  } else if (agent.has_terminal() ? !agent.alive() : is_over) {
    made.set_hopeless(agent.has_terminal() ? agent.seen().detail() : "its run has ended");
  }
  return made;
}

std::string briefing(const v1::Agent& agent, const std::vector<std::string>& contacts) {
  const std::string& role = agent.terminal().instructions();
  if (role.empty() && contacts.empty() && agent.ledger().empty()) return "";
  return cat(
      "You are the agent `", agent.address(), "` under Stet.\n", role, role.empty() ? "" : "\n",
      contacts.empty() ? "" : cat("You may mail: ", first_few(contacts, 50), "\n"),
      list_debts(agent, debt::reply_owed, "You owe a reply to: "),
      list_debts(agent, debt::reply_awaited, "You await a reply to: "),
      list_debts(agent, debt::verdict_owed, "You owe a verdict on the reply to: "),
      agent.unread() == 0 ? "" : cat("You have ", counted(agent.unread(), "unread message"), ".\n"),
      "These commands are also tools of the MCP server `stet mcp`:\n"
      "  stet mail pop                                    read the next message\n"
      "  stet mail send --to WHO [--reply-required] TEXT\n"
      "  stet mail reply REQUEST TEXT                     only this fills a request\n"
      "  stet mail verdict REQUEST pass|fail              on a reply to your own request\n"
      "  stet report blocked WHY                          when you need a person\n");
}

}  // namespace stet::agent
