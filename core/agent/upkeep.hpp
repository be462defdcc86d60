#pragma once

#include "core/mail/host.hpp"

namespace stet::agent {

/// When some mail, obligation, prompt or terminal of the stream next needs a `tick`, or zero.
time_us upkeep_time(const mail::host& host);
/// Does what that time, or the end of the run, calls for.
void keep_up(mail::transaction& txn);
/// Whether the run has ended in a way that leaves nothing to ask its agents about.
bool is_done_with_agents(const mail::host& host);

}  // namespace stet::agent
