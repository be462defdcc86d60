#pragma once

#include <optional>

#include "core/value/value.hpp"
#include "services/api/http/message.hpp"

/// What a browser gets, and what it may not do.
namespace stet::api {

/// One of the console's files, if the path is that of one. `sign_in` lists the issuers that it may
/// sign in with, and is null where the console need not sign in.
std::optional<http_response> console_page(std::string_view path, const value& sign_in = {});

/// Refuses a call that some other page has had a browser make. A server that asks for tokens has no
/// need, since no other page has one.
status check_browser(const http_request& request);

}  // namespace stet::api
