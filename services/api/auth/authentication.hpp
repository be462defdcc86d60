#pragma once

#include "services/api/call_context.hpp"

/// Who a caller is.
namespace stet::api {

/// The holder of a team's token or of a JWT, with its rights in the team that it calls for.
struct principal {
  std::string name;
  v1::Rights rights;
  bool administers_server = false;
  /// It works in the common pool, on a queue that the team shares.
  bool is_pool_worker = false;
  time_us expires = 0;

  /// Enough to work the rest out again, once the directory is no longer at `version`.
  std::string token_team;
  std::string token_hash;
  std::vector<std::string> names;
  std::uint64_t version = 0;
};

/// Fills in the call's team and caller from the request, by the directory as it stands.
status authenticate(call_context& call, const http_request& request);
/// Refuses a call whose token has expired, been revoked or lost a right since it was admitted.
status reauthenticate(const call_context& call);

}  // namespace stet::api
