#pragma once

#include "core/mail/host.hpp"

/// An agent's life in its terminal, what is seen of it, and what is typed at it. The rules hold for
/// a standing agent and for a run's role alike.
namespace stet::agent {

/// An agent's supervisor has not been heard from for a lease.
struct miss_agent {
  v1::AgentId agent;
};

/// Whoever started an agent could no longer do so.
struct disown_agent {
  v1::AgentId agent;
};

status start_agent(mail::transaction& txn, const v1::StartAgentRequest& request);
status stop_agent(mail::transaction& txn, const v1::StopAgentRequest& request);
/// What an agent, or a hook of its program, says of its state.
status report_agent(mail::transaction& txn, const v1::ReportAgentRequest& request);
/// What an agent's supervisor has seen, or typed.
status witness_agent(mail::transaction& txn, const v1::WitnessRequest& request);
status prompt_agent(mail::transaction& txn, const v1::PromptAgentRequest& request);
/// A look at the screen can turn `done` into `idle`.
status view_screen(mail::transaction& txn, const v1::ScreenRequest& request);
status mark_silent(mail::transaction& txn, const miss_agent& command);
status end_disowned(mail::transaction& txn, const disown_agent& command);

}  // namespace stet::agent
