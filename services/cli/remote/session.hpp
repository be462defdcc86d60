#pragma once

#include "os/system.hpp"
#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

/// The server that a command talks to, and as whom.
namespace stet::cli {

/// Returns the server of `--server`, STET_SERVER or else STET_HOME. An agent in a terminal that has
/// a task in hand calls it with that task's token.
result<client::endpoint> server_of(const common_options& options);
result<client::client> connect_to(const common_options& options);

/// Returns the command's server, which an agent calls with its own token and never its task's.
result<client::endpoint> server_for_agent(const common_options& options);
result<client::client> connect_as_agent(const common_options& options);

/// Connects to the command's server for one call.
template <class Response, class Request>
result<Response> call_server(const common_options& options, const Request& request) {
  result<client::client> api = connect_to(options);
  if (!api) return api.failure();
  return api->call<Response>(request);
}

/// Returns a request with a new id, by which the server counts it once however often it is sent.
template <class Request>
Request new_request() {
  Request request;
  request.set_request_id(os::random_hex());
  return request;
}

/// Sends a change under a new request id. Returns the number of the event that records it.
template <class Response, class Request>
result<std::uint64_t> send_change(client::client& api, Request request) {
  request.set_request_id(os::random_hex());
  return STET_TRY(api.call<Response>(request)).sequence();
}

/// Sends a change of one run. Returns the number of the event that records it.
template <class Response, class Request>
result<std::uint64_t> change_run(client::client& api, const std::string& run, Request request) {
  request.set_run(run);
  return send_change<Response>(api, std::move(request));
}

}  // namespace stet::cli
