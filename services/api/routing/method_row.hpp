#pragma once

#include <type_traits>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "core/agent/roster.hpp"
#include "services/api/auth/task_access.hpp"
#include "services/api/routing/method.hpp"
#include "services/api/routing/placement.hpp"
#include "services/api/routing/private_texts.hpp"
#include "services/api/validation.hpp"
#include "services/protocol/connect.hpp"
#include "stet/v1/api.pb.h"
#include "stet/v1/history_api.pb.h"
#include "stet/v1/operations_api.pb.h"
#include "stet/v1/peers.pb.h"
#include "stet/v1/teams_api.pb.h"

/// Defines the row of the method `SERVICE::METHOD`, in namespace `stet::api`, after its handler.
/// The other columns are `who`, a rule of `tasks_may`, one of `served_by`, the `consistency` and
/// the `special_cases`. None has a default, and a method of the schemas that has no row does not
/// link. The handler has one of two forms:
///
///   result<Response> handler(const call_context&, const Request&);
///     Runs on the pool, and may block.
///   status handler(const call_context&, Request, reply<Response>& done);
///     Must not block. It returns an error and leaves `done` alone, or answers through `done`.
#define STET_ROW(name, handler, ...) \
  decltype(rpc::name) rpc::name { run_handler<handler>, __VA_ARGS__ }

namespace stet::api {

template <auto Handler, class Request, class Response>
void run_handler(const call_context& call, Request& request, reply<Response> done) {
  if constexpr (std::is_invocable_v<decltype(Handler), const call_context&, Request,
                                    reply<Response>&>) {
    if (const status taken = Handler(call, std::move(request), done); !taken) done(taken.failure());
  } else {
    call.node().offload(std::move(done),
                        [call, request = std::move(request)] { return Handler(call, request); });
  }
}

template <class Request>
bool is_long_poll(const Request& request) {
  if constexpr (requires { request.wait_ms(); }) return request.wait_ms() > 0;
  return false;
}

/// Whether a call will hardly do more than wait, and so needs no turn.
template <class Request>
bool only_waits(const Request& request) {
  constexpr std::uint32_t shortest_wait_ms = 50;
  // A poll by cursor is answered at once if it has none yet.
  if constexpr (requires { request.cursor(); }) {
    if (request.cursor().empty()) return false;
  }
  if constexpr (requires { request.wait_ms(); }) return request.wait_ms() >= shortest_wait_ms;
  return false;
}

template <class Request>
bool asks_to_reveal(const Request& request) {
  if constexpr (requires { request.revealed(); }) return request.revealed();
  return false;
}

/// How long a caller waits for its answer is no part of what it asks.
template <class Request>
std::string digest_of_request(const Request& request) {
  if constexpr (requires { request.wait_ms(); }) {
    if (request.wait_ms() != 0) {
      Request bare = request;
      bare.clear_wait_ms();
      return digest_of_request(bare);
    }
  }
  return sha256(Request::descriptor()->name(), request.SerializeAsString()).substr(0, 8);
}

template <class Response>
http_response as_http(std::string_view type, const result<Response>& answer) {
  return answer ? http_response{200, std::string(type), connect::encode(type, *answer)}
                : refusal(answer.failure());
}

/// All that sets one method apart, and the steps that take a call from its bytes to its handler.
template <class Request, class Response>
class method_row final : public method {
 public:
  using handler = void (*)(const call_context&, Request&, reply<Response>);
  using task_rule = result<token_check> (*)(const call_context&, const Request&);
  using placement_rule = placement (*)(const call_context&, const Request&);

  constexpr method_row(handler serve, who callers, task_rule admit_task, placement_rule place,
                       consistency reads, special_cases cases)
      : method(callers, cases),
        serve_(serve),
        admit_task_(admit_task),
        place_(place),
        reads_(reads) {}

  void handle(const call_context& admitted, std::string_view content_type, const http_request& sent,
              responder respond) const override {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): most methods change it.
    call_context call = admitted;
    Request request;
    if (const status decoded =
            connect::decode(content_type, sent.body, request, call.node().bounds);
        !decoded)
      return respond(refusal(decoded.failure()));
    if constexpr (requires { request.run(); }) {
      if (special.run_defaults_to_own && call.task && request.run().empty())
        request.set_run(call.task->run());
    }
    if (is_long_poll(request)) {
      respond.note_long_poll();
      // Its room in `intake` would be held for as long as it waits.
      if (!special.may_wait_when_large && sent.body.size() > 256 * kib)
        return respond(
            refusal(invalid("a call of this kind that waits has at most 256 KiB; send less")));
    }
    if (!special.works_before_waiting && only_waits(request)) call.end_turn();
    if (const placement partition = place_(call, request);
        partition && !call.node().owned.has(*partition))
      return forward_to_owner(call, *partition, sent, std::move(respond));
    if constexpr (requires { request.request_id(); }) {
      if (!special.retry_may_differ) call.request_digest = digest_of_request(request);
    }
    reply<Response> done = encoding_reply(call, request, content_type, std::move(respond));
    if (reads_ == consistency::local) return serve_here(call, std::move(request), std::move(done));
    call.node().read_barrier.once_current([this, call, request = std::move(request),
                                           done = std::move(done)](const status& current) mutable {
      current ? serve_here(call, std::move(request), std::move(done)) : done(current.failure());
    });
  }

 private:
  /// The reply that encodes the answer. After a long poll it first checks the principal again.
  reply<Response> encoding_reply(const call_context& call, const Request& request,
                                 std::string_view type, responder respond) const {
    return [type, respond = std::move(respond), &node = call.node(), team = call.team,
            reveals = !special.keeps_stand_ins || asks_to_reveal(request),
            asker = is_long_poll(request) && call.principal ? std::optional(call) : std::nullopt](
               result<Response> answer) mutable {
      if (const status still = answer && asker ? reauthenticate(*asker) : status(); !still)
        answer = still.failure();
      http_response response = as_http(type, answer);
      if (!reveals || !stream::has_stand_in(response.body)) return respond(std::move(response));
      node.offload<Response>([type, respond = std::move(respond)](
                                 const result<Response>& whole) { respond(as_http(type, whole)); },
                             [&node, team, answer = std::move(answer)]() mutable {
                               return with_private_texts(node, team, std::move(answer));
                             });
    };
  }

  void serve_here(const call_context& call, Request request, reply<Response> done) const {
    if (call.caller().is_person()) return serve_(call, request, std::move(done));
    const result<token_check> check = admit_task_(call, request);
    if (!check) return done(check.failure());
    if (*check == token_check::by_editor) return serve_(call, request, std::move(done));
    auto if_alive = [serve = serve_, own = call, request = std::move(request),
                     shows_output = *check == token_check::alive_and_nothing_hidden](
                        const aggregates::any_state& state, reply<Response> next) mutable {
      result<std::string> address = state.host().address_of_token(own.caller());
      if (address && state.run().origin->hides() && shows_output)
        address = fail(errc::permission_denied,
                       "this run has hidden files, so its tasks may not read it");
      if (address) own.address = *address;
      address ? serve(own, request, std::move(next)) : next(address.failure());
    };
    call.engine->watch({call.team, own_stream(call)}, 0, 0,
                       then<aggregates::any_state>(std::move(done), std::move(if_alive)));
  }

  const handler serve_;
  const task_rule admit_task_;
  const placement_rule place_;
  const consistency reads_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names.
#define STET_METHOD(Service, Method, Request, Response)      \
  namespace rpc::Service {                                   \
  extern const method_row<v1::Request, v1::Response> Method; \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "stet/v1/methods.inc"
#undef STET_METHOD

}  // namespace stet::api
