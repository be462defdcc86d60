#pragma once

#include "core/mail/host.hpp"

/// The agents of one stream, as its state shows them.
namespace stet::agent {

/// The stream's standing agent, or its run's roles that are agents.
std::vector<std::string> agents_in(const mail::host& host);
v1::Agent describe_agent(const mail::host& host, const std::string& address);

/// The oldest prompt that is still to be typed, or null.
const v1::Prompt* next_prompt(const v1::AgentRow& agent);

}  // namespace stet::agent
