#include "core/agent/evolve_terminal.hpp"

#include "base/text.hpp"
#include "core/agent/sightings.hpp"

namespace stet::agent {
namespace {

/// Whoever waits for a prompt asks again within a minute.
constexpr int settled_prompts_kept = 40;

void drop_prompts(v1::AgentRow& agent, const std::string& reason) {
  for (v1::Prompt& each : *agent.mutable_prompts()) {
    if (!is_open(each)) continue;
    each.set_reason(each.status() == v1::Prompt::STATUS_QUEUED
                        ? reason
                        : reason + " while it was being typed, so it may have gone in");
    each.set_status(v1::Prompt::STATUS_NOT_SUBMITTED);
    each.clear_text();
  }
}

/// A notice is posted when the agent turns stale, and so stays dismissed while it is.
void set_latest(const evolution& step, v1::AgentRow& agent, v1::AgentObserved latest) {
  const std::string name = "stale " + agent.name();
  if (latest.stale().empty()) {
    step.state.notices.erase(name);
  } else if (agent.latest().stale() != latest.stale()) {
    mail::post_notice(step, name, v1::Question::KIND_STALE, agent.name(),
                      cat(agent.name(), " is stale: ", latest.stale()));
  }
  latest.set_agent(agent.name());
  *agent.mutable_latest() = std::move(latest);
}

}  // namespace

void apply_event(const evolution& step) {
  switch (step.event.type_case()) {
    STET_AGENT_EVENTS(STET_CASE_APPLY)
    default: return;
  }
}

std::string incarnation_key(std::uint64_t sequence) { return cat("a", sequence); }

void apply_agent_started(const evolution& step, const v1::AgentStarted& started) {
  v1::AgentRow& agent = step.state.agents.edit(started.agent().address());
  drop_prompts(agent, "it was started anew");
  *agent.mutable_terminal() = started.terminal();
  *agent.mutable_sponsor() = started.sponsor();
  agent.set_incarnation(started.agent().incarnation());
  agent.set_alive(true);
  agent.clear_stopping();
  v1::AgentObserved fresh;
  *fresh.mutable_seen() = sighting(v1::Sighting::STATE_UNKNOWN, v1::Sighting::SOURCE_PROCESS,
                                   "it is starting", step.event.time_us());
  fresh.set_needs_briefing(true);
  if (started.resumes()) fresh.set_conversation(agent.latest().conversation());
  if (agent.latest().has_attempt()) *fresh.mutable_attempt() = agent.latest().attempt();
  set_latest(step, agent, std::move(fresh));
  // So that a request which comes again gets the same incarnation.
  step.entries.push_back({incarnation_key(step.event.sequence()), cat(agent.incarnation())});
}

void apply_agent_observed(const evolution& step, const v1::AgentObserved& observed) {
  set_latest(step, step.state.agents.edit(observed.agent()), observed);
}

void apply_agent_stop_requested(const evolution& step, const v1::AgentStopRequested& stop) {
  v1::AgentRow& agent = step.state.agents.edit(stop.agent());
  agent.set_stopping(true);
  agent.set_stop_reason(stop.reason());
}

void apply_agent_ended(const evolution& step, const v1::AgentEnded& ended) {
  v1::AgentRow& agent = step.state.agents.edit(ended.agent());
  drop_prompts(agent, ended.reason());
  agent.clear_alive();
  agent.clear_stopping();
  v1::AgentObserved latest = agent.latest();
  *latest.mutable_seen() = sighting(v1::Sighting::STATE_UNKNOWN, v1::Sighting::SOURCE_PROCESS,
                                    ended.reason(), step.event.time_us());
  latest.set_stale(ended.lost() ? ended.reason() : "");
  latest.clear_silent();
  latest.clear_needs_briefing();
  set_latest(step, agent, std::move(latest));
}

void apply_prompt_queued(const evolution& step, const v1::PromptQueued& queued) {
  auto& prompts = *step.state.agents.edit(queued.agent()).mutable_prompts();
  *prompts.Add() = queued.prompt();
  if (prompts.size() - std::ranges::count_if(prompts, is_open) > settled_prompts_kept)
    prompts.erase(std::ranges::find_if_not(prompts, is_open));
}

void apply_prompt_moved(const evolution& step, const v1::PromptMoved& moved) {
  v1::AgentRow& agent = step.state.agents.edit(moved.agent());
  for (v1::Prompt& each : *agent.mutable_prompts()) {
    if (each.id() != moved.id()) continue;
    each.set_status(moved.status());
    each.set_reason(moved.reason());
    each.clear_text();
    if (moved.status() == v1::Prompt::STATUS_TYPING) each.set_turn(agent.latest().turn());
  }
}

}  // namespace stet::agent
