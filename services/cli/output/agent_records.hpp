#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/client/client.hpp"
#include "stet/v1/operations_api.pb.h"

/// Agents and mail as the commands find them and show them. The keys of records are public.
namespace stet::cli {

/// Worst first.
result<std::vector<v1::Agent>> list_agents(client::client& api, const std::string& run = "",
                                           bool all = false);
/// By default the caller.
result<v1::Agent> get_agent(client::client& api, const std::string& address);

/// A role's run, or the last that a standing agent worked for.
std::string run_id_of(const v1::Agent& agent);

result<std::vector<v1::DeadLetter>> list_dead_letters(client::client& api);

/// The lower, the sooner somebody should look.
enum class urgency : std::uint8_t {
  stale,
  blocked,
  held_up,
  turned_down,
  undelivered,
  owing,
  done,
  working,
  calm
};
urgency urgency_of(const v1::Agent& agent);

value::map record_of(const v1::Agent& agent);
value::map record_of(const v1::Mail& mail);
value::map record_of(const v1::Obligation& entry);

/// "blocked 2m (hook)".
cell operating_of(const v1::Agent& agent);
/// "owes alice, 2 unread".
cell mail_of(const v1::Agent& agent);
/// A heading, and a row for each.
std::vector<row> agent_rows(const std::vector<v1::Agent>& agents);

/// In its one largest unit, such as "5m".
std::string age_of(time_us since);

result<v1::Sighting::State> state_named(const std::string& name);
/// A flag's duration in milliseconds; zero if it is not given.
result<std::uint64_t> milliseconds_in(const std::string& written, std::string_view flag);

}  // namespace stet::cli
