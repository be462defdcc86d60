#pragma once

#include "base/units.hpp"
#include "services/cli/arguments/common_options.hpp"
#include "services/cli/output/terminal.hpp"
#include "stet/v1/operations_api.pb.h"

/// Agents and mail, as text and as JSON. The keys of records are public.
namespace stet::cli {

value::map record_of(const v1::Agent& agent);
value::map record_of(const v1::Mail& mail);
value::map record_of(const v1::Obligation& entry);

/// Returns what an agent is doing, such as "blocked 2m (hook)".
cell operating_of(const v1::Agent& agent);
/// Returns how an agent's mail stands, such as "owes alice; 2 unread".
cell mail_of(const v1::Agent& agent);
/// Returns a heading, and a row for each agent.
std::vector<row> agent_rows(const std::vector<v1::Agent>& agents);

/// Prints a message and how to answer it, or with `--json` its record and the keys of `more`. Its
/// text is indented, so that no line of it can pass for Stet's own. `as_role` says that a person
/// reads it in a human role.
void print_mail(const common_options& options, const v1::Mail& mail, value::map more = {},
                bool as_role = false);

/// Returns how long ago `time` was, in its one largest unit, such as "5m".
std::string age_of(time_us time);

}  // namespace stet::cli
