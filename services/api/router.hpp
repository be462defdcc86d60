#pragma once

#include "services/api/call.hpp"
#include "services/api/http_server.hpp"

namespace stet::api {

/// Serves one Connect call: admits the caller, decodes the request, and encodes what its method
/// answers. `engine` is the running one, which must outlive this function, or why there is none.
void route(host& server, const result<actors::engine*>& engine, const limits& bounds,
           const http_request& request, callback<http_response> respond);

}  // namespace stet::api
