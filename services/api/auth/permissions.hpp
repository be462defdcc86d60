#pragma once

#include "services/api/auth/authentication.hpp"

/// What a principal may call. task_access.hpp has the rules for tasks and agents.
namespace stet::api {

/// The principals that may call a method. The server's owner may call all.
enum class who : std::uint16_t {
  nobody = 0,
  viewers = 1U << 0U,
  operators = 1U << 1U,
  approvers = 1U << 2U,
  administrators = 1U << 3U,
  amenders = 1U << 4U,
  waivers = 1U << 5U,
  workers = 1U << 6U,
  /// Workers of the common pool, in a team that shares one of their queues.
  pool_workers = 1U << 7U,
  /// The server's administrators, in any team.
  server_administrators = 1U << 8U,
  anybody = 0xFFFF,
};

constexpr who operator|(who left, who right) {
  return static_cast<who>(
      static_cast<unsigned>(left) |
      static_cast<unsigned>(right));  // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange)
}

/// Refuses a principal who is none of `allowed`. A call with no principal passes.
status check_permission(const call_context& call, who allowed);

/// Refuses a principal who may not work for the queue. A whole run takes `team::every_queue`.
status check_serves(const call_context& call, const std::string& queue);

/// The principal's rights in the call's team, or else the owner's. They last as long as `call`.
const v1::Rights& rights_of(const call_context& call);

}  // namespace stet::api
