#pragma once

#include "core/mail/host.hpp"

/// What the events of mail and obligations do to a stream's state.
namespace stet::mail {

using evolution = stream::evolution<state>;

/// Applies the event, if it is of this part of the schema.
void apply_event(const evolution& step);
STET_MAIL_EVENTS(STET_DECLARE_APPLY)

/// A notice in the inbox about one address.
v1::Question& post_notice(const evolution& step, const std::string& name, v1::Question::Kind kind,
                          const std::string& address, const std::string& summary);

/// The key of the fact that says what one request took out of a mailbox.
std::string popped_key(const v1::Actor& sender, std::string_view request_id);
/// The key of a fact that is there once a mailbox has had mail from the operator in a thread.
std::string heard_key(std::string_view address, std::string_view thread);

}  // namespace stet::mail
