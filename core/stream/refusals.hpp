#pragma once

#include "base/result.hpp"
#include "stet/v1/state.pb.h"

/// The refusals that several aggregates give.
namespace stet::stream {

error no_such_stream(std::string_view id);
error refusal_of_erased(std::string_view id);
error refusal_of_ended(std::string_view id, const v1::PlaceRow& place);
/// The refusal of a token whose attempt is no longer running.
error attempt_is_over();

error refusal_of(const v1::SignalIgnored& ignored);
/// The refusal that goes back to the sender's stream, which reads the cause from the start of its
/// text.
error refusal_of(const v1::MailRefused& refused);

}  // namespace stet::stream
