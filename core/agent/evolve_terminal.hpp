#pragma once

#include "core/mail/evolve_mail.hpp"

/// What the events of terminals and prompts do to a stream's state.
namespace stet::agent {

using evolution = mail::evolution;

/// Applies the event, if it is of this part of the schema.
void apply_event(const evolution& step);
STET_AGENT_EVENTS(STET_DECLARE_APPLY)

/// The key of the fact that says which incarnation an event started.
std::string incarnation_key(std::uint64_t sequence);

}  // namespace stet::agent
