#pragma once

#include <string>
#include <vector>

#include "core/run/commands.hpp"
#include "core/run/state.hpp"
#include "core/workflow/model.hpp"

/// The agents of one stream, as its state shows them.
namespace stet::run {

/// The address that a token stands for, as long as that token lives.
result<std::string> address_of_token(const state& run, const caller& by);

/// A role in a run is here whether or not it has begun.
bool has_mailbox(const state& run, const workflow::model& flow, const std::string& address);
error no_such_agent(const state& run, const workflow::model& flow, const std::string& address);

/// Its standing agent, or its run's roles that are agents.
std::vector<std::string> agents_in(const state& run, const workflow::model& flow);

/// The addresses that this stream has declared an edge to.
std::vector<std::string> contacts_of(const state& run, const workflow::model& flow,
                                     const std::string& address);

v1::Agent describe_agent(const state& run, const std::string& address);

/// The oldest that is still to be typed, or null.
const v1::Prompt* next_prompt(const v1::AgentRow& agent);

}  // namespace stet::run
