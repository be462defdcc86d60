#include "base/text.hpp"
#include "core/operations/agent_state.hpp"
#include "core/run/applier.hpp"

namespace stet::run {
namespace {

using sight = v1::Sighting;

/// Whoever waits for a prompt asks again within a minute.
constexpr int settled_prompts_kept = 40;

void drop_prompts(v1::AgentRow& agent, const std::string& reason) {
  for (v1::Prompt& each : *agent.mutable_prompts()) {
    if (!operations::is_open(each)) continue;
    each.set_reason(each.status() == v1::Prompt::STATUS_QUEUED
                        ? reason
                        : reason + " while it was being typed, so it may have gone in");
    each.set_status(v1::Prompt::STATUS_NOT_SUBMITTED);
    each.clear_text();
  }
}

}  // namespace

/// A notice is posted when the agent turns stale, and so stays dismissed while it is.
void applier::set_latest(v1::AgentRow& agent, v1::AgentObserved latest) {
  const std::string name = "stale " + agent.name();
  if (latest.stale().empty()) {
    run_.notices.erase(name);
  } else if (agent.latest().stale() != latest.stale()) {
    post_notice(name, v1::Question::KIND_STALE, agent.name(),
                cat(agent.name(), " is stale: ", latest.stale()));
  }
  latest.set_agent(agent.name());
  *agent.mutable_latest() = std::move(latest);
}

void applier::on(const v1::AgentStarted& started) {
  v1::AgentRow& agent = run_.agents.edit(started.agent().address());
  drop_prompts(agent, "it was started anew");
  *agent.mutable_terminal() = started.terminal();
  *agent.mutable_sponsor() = started.sponsor();
  agent.set_incarnation(started.agent().incarnation());
  agent.set_alive(true);
  agent.clear_stopping();
  v1::AgentObserved fresh;
  *fresh.mutable_seen() = operations::sighting(sight::STATE_UNKNOWN, sight::SOURCE_PROCESS,
                                               "it is starting", event_.time_us());
  fresh.set_needs_briefing(true);
  if (started.resumes()) fresh.set_conversation(agent.latest().conversation());
  if (agent.latest().has_attempt()) *fresh.mutable_attempt() = agent.latest().attempt();
  set_latest(agent, std::move(fresh));
  // So that a request which comes again gets the same incarnation.
  memos_.push_back({incarnation_key(event_.sequence()), cat(agent.incarnation())});
}

void applier::on(const v1::AgentStopRequested& stop) {
  v1::AgentRow& agent = run_.agents.edit(stop.agent());
  agent.set_stopping(true);
  agent.set_stop_reason(stop.reason());
}

void applier::on(const v1::AgentEnded& ended) {
  v1::AgentRow& agent = run_.agents.edit(ended.agent());
  drop_prompts(agent, ended.reason());
  agent.clear_alive();
  agent.clear_stopping();
  v1::AgentObserved latest = agent.latest();
  *latest.mutable_seen() = operations::sighting(sight::STATE_UNKNOWN, sight::SOURCE_PROCESS,
                                                ended.reason(), event_.time_us());
  latest.set_stale(ended.lost() ? ended.reason() : "");
  latest.clear_silent();
  latest.clear_needs_briefing();
  set_latest(agent, std::move(latest));
}

void applier::on(const v1::PromptQueued& queued) {
  auto& prompts = *run_.agents.edit(queued.agent()).mutable_prompts();
  *prompts.Add() = queued.prompt();
  if (prompts.size() - std::ranges::count_if(prompts, operations::is_open) > settled_prompts_kept)
    prompts.erase(std::ranges::find_if_not(prompts, operations::is_open));
}

void applier::on(const v1::PromptMoved& moved) {
  v1::AgentRow& agent = run_.agents.edit(moved.agent());
  for (v1::Prompt& each : *agent.mutable_prompts()) {
    if (each.id() != moved.id()) continue;
    each.set_status(moved.status());
    each.set_reason(moved.reason());
    each.clear_text();
    if (moved.status() == v1::Prompt::STATUS_TYPING) each.set_turn(agent.latest().turn());
  }
}

}  // namespace stet::run
