#pragma once

#include "services/api/call_context.hpp"

namespace stet::api {

/// Serves one request: a probe, a page of the console, or a Connect call, whose caller it first
/// admits. `engine` is the running one, which must outlive this function, or why there is none.
void route(host& server, const result<actors::engine*>& engine, const http_request& request,
           callback<http_response> respond);

}  // namespace stet::api
