#pragma once

#include <string>

namespace stet::cli {

/// Makes this process the supervisor of an agent, until the agent ends. Returns the exit code.
int supervise_agent(const std::string& address, bool resumes);

/// Brings back this home's agents that a reboot ended, and prints which it could not. It does
/// nothing inside a task or an agent.
void resume_agents_after_boot();

}  // namespace stet::cli
