#pragma once

#include "services/api/call_context.hpp"

/// Checks of the fields that several requests have. Each error tells the caller what to send.
namespace stet::api {

/// An id that a caller may choose for a run, which a child's is not.
status check_own_id(const std::string& id);
/// The id of any run, a child too.
status check_run_id(const std::string& id);
/// The id of a run, or of any other stream.
status check_stream_id(const std::string& id);
status check_request_id(const std::string& id);
status check_event(const std::string& name);

/// Refuses the team of the server's administrators and its common pool, which has no runs.
status check_has_runs(const call_context& call);

/// Parses the request's field `name`. An empty text is null.
result<value> json_field(const call_context& call, std::string_view name, const std::string& text);

}  // namespace stet::api
