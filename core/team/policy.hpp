#pragma once

#include "core/workflow/read/workflow.hpp"
#include "stet/v1/teams.pb.h"

/// A team's policy, and what it holds runs to. A workflow can narrow it, and never widen it.
namespace stet::team {

/// Reads a policy file, and adds all that is wrong with it to `problems`.
v1::Policy read_policy(const workflow::parsed_file& file, const std::string& team,
                       std::vector<workflow::problem>& problems);

/// Refuses a workflow whose queues, secrets, edges or roles the policy does not allow.
status check_workflow(const v1::Policy& policy, const workflow::model& flow);
/// Refuses a contract that lacks, or changes, any part of those that the policy requires.
status check_contract(const v1::Policy& policy, const evidence::contract& terms);

/// What a run that starts now is held to. It refuses if the month's ceiling has been reached.
/// What a fork has `inherited` is in the month's accounts already.
result<v1::Terms> terms_under(const v1::Policy& policy, const v1::Spend& this_month,
                              const v1::Spend& inherited = {});

/// The policy's word on a queue, or null if it has none.
const v1::Policy::Queue* find_queue(const v1::Policy& policy, const std::string& name);

/// Whether the policy lets two addresses, of which one is a standing agent's, exchange mail.
bool joins(const v1::Policy& policy, const std::string& one, const std::string& other);
/// The standing agents, and the `*/ROLE`s, that it joins to one.
std::vector<std::string> contacts_under(const v1::Policy& policy, const std::string& agent);

/// Fails once the team has spent its ceiling.
status check_month(const v1::Policy& policy, const v1::Spend& this_month);

}  // namespace stet::team
