#pragma once

#include <optional>

#include "services/api/http_server.hpp"

/// What a browser gets, and what it may not do.
namespace stet::api {

/// One of the console's files, if the path is that of one.
std::optional<http_response> console_page(std::string_view path);

/// Refuses a call that some other page has had a browser make.
status check_browser(const http_request& request);

/// A Connect error. By default its status follows from its code.
http_response refusal(const error& why, int http_status = 0);

}  // namespace stet::api
