#pragma once

#include "services/api/call_context.hpp"

/// Which node of a cluster serves a call.
namespace stet::api {

/// The partition whose owner must serve a call. With none, any node can.
using placement = std::optional<std::uint32_t>;

inline placement owner_of(const call_context& call, std::string_view stream) {
  return call.node().owned.partition_of({call.team, std::string(stream)});
}

/// The stream that a request about mail or agents goes to, by the fields that it has.
template <class Request>
std::string stream_changed_by(const call_context& call, const Request& request) {
  if constexpr (requires { request.as(); }) {
    return own_stream(call, request.as());
  } else if constexpr (requires { request.agent(); }) {
    return mail::stream_for(request.agent());
  } else if constexpr (requires { request.id(); }) {
    return stream::stream_in(request.id());
  } else if constexpr (requires { request.reviews(); }) {
    return std::string(stream::track_record_id);
  } else {
    return own_stream(call);
  }
}

/// The common placements for a method's row. One for a single subject stands beside its handlers.
namespace served_by {

template <class Request>
placement any_node(const call_context& /*call*/, const Request& /*request*/) {
  return std::nullopt;
}

/// The node that hears from the workers, and holds their live output.
template <class Request>
placement dispatcher(const call_context& call, const Request& /*request*/) {
  return call.node().owned.dispatch_partition();
}

template <class Request>
placement run_owner(const call_context& call, const Request& request) {
  return owner_of(call, request.run());
}

template <class Request>
placement team_owner(const call_context& call, const Request& /*request*/) {
  return owner_of(call, stream::team_id);
}

template <class Request>
placement stream_owner(const call_context& call, const Request& request) {
  return owner_of(call, stream_changed_by(call, request));
}

}  // namespace served_by
}  // namespace stet::api
