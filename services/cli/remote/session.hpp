#pragma once

#include "os/system.hpp"
#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

/// The server that a command talks to, and as whom.
namespace stet::cli {

/// By `--server`, STET_SERVER or else STET_HOME.
result<client::endpoint> server_of(const options& given);
result<client::client> connect_to(const options& given);
/// An agent in a terminal has the token of its task in hand for those two, and its own for this.
result<client::endpoint> server_for_agent(const options& given);

/// Sends a change of the run that the command names, and gives the event that records it.
template <class Response, class Request>
result<std::uint64_t> change(client::client& api, const options& given, Request request) {
  request.set_request_id(os::random_hex());
  if constexpr (requires { request.set_run(given.run); }) request.set_run(given.run);
  return STET_TRY(api.call<Response>(request)).sequence();
}

}  // namespace stet::cli
