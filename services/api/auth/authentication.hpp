#pragma once

#include "services/api/call_context.hpp"
#include "services/api/http.hpp"

/// Who a caller is, and what that lets it call.
namespace stet::api {

/// Who may call a method, beside the server's owner. permissions.hpp has what tasks and agents may.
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

/// What a principal's token, or JWT, gives it in the team that it calls for.
struct principal {
  std::string name;
  v1::Rights rights;
  bool administers_server = false;
  bool is_pool_worker = false;
  time_us expires = 0;

  /// Enough to work the rest out again, once the directory is no longer at `version`.
  std::string token_team;
  std::string token_hash;
  std::vector<std::string> names;
  std::uint64_t version = 0;
};

/// Fills in the call's team and its caller. It goes by the directory as it stands.
status authenticate(call_context& call, const http_request& request);
status check_permission(const call_context& call, who allowed);
/// Refuses a call whose token has expired, been revoked or lost a right since it was admitted.
status reauthenticate(const call_context& call);

const v1::Rights& rights_of(const call_context& call);
/// To be the worker of a whole run takes `team::every_queue`.
status check_serves(const call_context& call, const std::string& queue);

}  // namespace stet::api
