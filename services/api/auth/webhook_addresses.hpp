#pragma once

#include "services/api/call_context.hpp"

namespace stet::api {

/// Refuses a webhook's address unless it lies under one that the server allows.
status check_webhook(const access_settings& access, std::string_view url);

}  // namespace stet::api
