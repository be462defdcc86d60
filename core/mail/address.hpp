#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

/// An address names a mailbox: a standing agent's name, `RUN/ROLE`, or `operator`.
namespace stet::mail {

/// The one mailbox of a team's people.
inline constexpr std::string_view operator_address = "operator";
/// The sender of notices.
inline constexpr std::string_view own_address = "stet";

std::string address_of(std::string_view run, std::string_view role);

/// The run and the role in a role's address. Both are empty for any other address.
std::string run_in(std::string_view address);
std::string role_in(std::string_view address);

/// The id of the stream that has the mailbox: its run's, or `@NAME`.
std::string stream_for(std::string_view address);

status check_address(std::string_view address);
status check_agent_name(std::string_view name);

}  // namespace stet::mail
