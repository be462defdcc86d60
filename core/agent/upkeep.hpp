#pragma once

#include "core/mail/host.hpp"

/// What time does to a stream's mail, prompts and terminals.
namespace stet::agent {

/// When some mail, obligation, prompt or terminal of the stream next needs a `tick`, or zero.
time_us upkeep_time(const mail::host& host);
/// Expires mail and prompts whose time has come, and stops the terminals of a run that has ended.
void keep_up(mail::transaction& txn);
/// Whether the run has ended in a way that leaves nothing to ask its agents about.
bool is_done_with_agents(const mail::host& host);

}  // namespace stet::agent
