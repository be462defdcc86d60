#include "services/api/routing/router.hpp"

#include "base/text.hpp"
#include "services/api/auth/issuers.hpp"
#include "services/api/console_pages.hpp"
#include "services/api/metrics.hpp"
#include "services/api/routing/method.hpp"

namespace stet::api {
namespace {

/// Decoding more would hold up the other callers.
constexpr std::size_t most_decoded_in_line = 64 * kib;

void scrape(host& server, const result<actors::engine*>& engine, callback<http_response> respond) {
  reply<std::string> done = [respond = std::move(respond)](result<std::string> text) {
    respond(text ? http_response{200, "text/plain; version=0.0.4", *std::move(text)}
                 : refusal(text.failure()));
  };
  const metrics& counts = server.counters();
  if (!engine) {
    done(counts.describe(nullptr));
    return;
  }
  const actors::node& node = (*engine)->shared();
  node.offload(std::move(done), [&counts, &node] { return counts.describe(&node); });
}

/// The answer to all that is no call of a method.
std::optional<http_response> answer_at_once(host& server, const result<actors::engine*>& engine,
                                            const http_request& request, std::string_view type) {
  if (request.path == "/live" || (request.path == "/ready" && engine))
    return http_response{200, std::string(connect::json_type), "{}"};
  if (request.path == "/ready") return refusal(engine.failure(), 503);
  if (request.listener == listener_kind::monitor)
    return refusal(fail(errc::not_found, "this port has only /metrics, /ready and /live"));
  if (!request.is_post) {
    const bool signs_in = server.access().authenticates && request.listener == listener_kind::tcp;
    if (auto page = console_page(
            request.path, signs_in ? value(server.trusted_issuers().for_the_console()) : value()))
      return page;
  }
  if (!methods().contains(request.path))
    return refusal(
        fail(errc::unimplemented, "there is no method ", plain_line(clip(request.path, 100)),
             suggest(clip(request.path, 100), workflow::names_in(methods()))),
        404);
  if (!request.is_post) return refusal(fail(errc::unimplemented, "methods take POST"), 405);
  if (type != connect::json_type && type != connect::binary_type)
    return refusal(invalid("set Content-Type to application/json or application/proto"), 415);
  if (!request.content_encoding.empty() && request.content_encoding != "identity")
    return refusal(
        fail(errc::unimplemented, "compressed requests are not supported; send it as it is"));
  if (engine) return std::nullopt;
  // A server whose engine is down can still be stopped.
  if (request.path != connect::path_for(*v1::StopRequest::descriptor()) ||
      request.listener != listener_kind::owner || !request.authorization.empty())
    return refusal(engine.failure());
  server.stop();
  return http_response{200, std::string(type), connect::encode(type, v1::StopResponse())};
}

status admit(call_context& call, const http_request& request, const method& called) {
  STET_TRY(authenticate(call, request));
  STET_TRY(check_permission(call, called.allowed));
  if (call.node().teams.find(call.team) || called.special.team_may_be_new) return {};
  return fail(errc::not_found, "there is no team `", call.team, "`; `stet team create` makes one");
}

/// The token or the team may be newer than this node knows, or may have been taken back.
void confirm_first(host& server, actors::engine& engine, http_request request,
                   callback<http_response> respond) {
  request.is_confirmed = true;
  engine.refresh_directory([&server, request = std::move(request),
                            respond = std::move(respond)](const status& current) mutable {
    current ? server.defer(std::move(request), std::move(respond))
            : respond(refusal(current.failure()));
  });
}

bool needs_no_turn(const call_context& call, const http_request& request, const method& called) {
  if (call.forwarded && called.special.peers_need_no_turn) return true;
  if (call.principal)
    return called.special.administrators_need_no_turn &&
           (call.principal->administers_server || call.principal->rights.administers());
  return call.server->access().authenticates && call.caller().is_person() &&
         request.body.size() <= most_decoded_in_line;
}

result<std::shared_ptr<turn>> take_turn(host& server, const call_context& call,
                                        const http_request& request,
                                        callback<http_response>& respond) {
  if (request.turn) return request.turn;
  return server.admission().enter(call.team, [&]() -> admission_control::waiter {
    return [&server, request = http_request(request),
            respond = std::move(respond)](std::shared_ptr<turn> own) mutable {
      request.turn = std::move(own);
      server.defer(std::move(request), std::move(respond));
    };
  });
}

}  // namespace

void route(host& server, const result<actors::engine*>& engine, const http_request& request,
           callback<http_response> respond) {
  if (request.path == "/metrics" &&
      (request.listener == listener_kind::monitor || request.listener == listener_kind::owner))
    return scrape(server, engine, std::move(respond));
  const std::string_view type =
      trim(std::string_view(request.content_type).substr(0, request.content_type.find(';')));
  if (std::optional<http_response> answer = answer_at_once(server, engine, request, type))
    return respond(*std::move(answer));

  const auto& [path, called] = *methods().find(request.path);
  const std::string_view name = std::string_view(path).substr(path.rfind('.') + 1);
  call_context call{.server = &server, .engine = *engine, .gone = request.gone};
  const status admitted = admit(call, request, *called);
  const actors::team_directory& teams = call.node().teams;
  const bool rests_on_teams = !request.authorization.empty() || !request.team.empty();
  if (teams.shares_log() && rests_on_teams && !request.is_confirmed &&
      (!admitted || !teams.is_fresh()))
    return confirm_first(server, **engine, request, std::move(respond));

  const std::string_view encoding =
      type == connect::json_type ? connect::json_type : connect::binary_type;
  if (admitted && needs_no_turn(call, request, *called))
    return called->handle(call, encoding, request,
                          responder(server.counters(), name, std::move(respond)));

  const result<std::shared_ptr<turn>> own =
      admitted ? take_turn(server, call, request, respond) : admitted.failure();
  if (!own) return responder(server.counters(), name, std::move(respond))(refusal(own.failure()));
  if (!*own) return;
  if (request.body.size() > most_decoded_in_line && !request.is_aside) {
    http_request later = request;
    later.turn = *own;
    return server.defer(std::move(later), std::move(respond));
  }
  call.turn = *own;
  called->handle(call, encoding, request,
                 responder(server.counters(), name, std::move(respond), *own));
}

}  // namespace stet::api
