#pragma once

#include "services/api/routing/placement.hpp"
#include "services/api/validation.hpp"

/// What handlers share to reach mailboxes, agents, workers and the streams' actors.
namespace stet::api {

/// A reply that answers `done` with `make(value)`, which must not block, or else with its error.
template <class First, class Last, class Make>
reply<First> then_answer(reply<Last> done, Make make) {
  return [done = std::move(done), make = std::move(make)](result<First> first) mutable {
    first ? done(make(*std::move(first))) : done(first.failure());
  };
}

/// As `then_answer`, but `make` runs on the pool, and may block.
template <class First, class Last, class Make>
reply<First> then_offload(const call_context& call, reply<Last> done, Make make) {
  auto post = [&node = call.node(), make = std::move(make)](First first, reply<Last> last) mutable {
    node.offload(std::move(last), std::bind_front(std::move(make), std::move(first)));
  };
  return then<First>(std::move(done), std::move(post));
}

/// Has the editor of `stream_changed_by` carry a request out, and then calls
/// `next(stream, sequence, done)` for the answer.
template <class Request, class Response, class Next>
status operate(const call_context& call, const Request& request, reply<Response>& done, Next next) {
  STET_TRY(check_request_id(request.request_id()));
  const stream::key stream{call.team, stream_changed_by(call, request)};
  STET_TRY(check_stream_id(stream.id));
  auto go_on = [stream, next = std::move(next)](const actors::answer& outcome,
                                                reply<Response> last) {
    next(stream, outcome.sequence, std::move(last));
  };
  call.engine->change(
      stream, command_of(call, aggregates::action_for(stream.kind, request), request.request_id()),
      then<actors::answer>(std::move(done), std::move(go_on)));
  return {};
}

/// A `next` for `operate`, where the response says nothing.
inline constexpr auto empty_response =
    []<class Response>(const stream::key& /*stream*/, std::uint64_t /*sequence*/,
                       reply<Response> done) { done(Response()); };

/// Answers once the letters that an event wrote have been delivered, or after a while.
void await_letters(const call_context& call, const stream::key& stream, std::uint64_t sequence,
                   reply<aggregates::any_state> done);

/// The address that a call which reads is about: by default the caller's own. A token reaches no
/// other mailbox. With `only_state`, a role reaches its run's roles, and a standing agent anybody.
result<std::string> address_to_read(const call_context& call, const std::string& named,
                                    bool only_state = false);

struct mailbox_stream {
  aggregates::any_state state;
  formats::workflow_ptr flow;
};
/// Loads the stream that has the address's mailbox, and fails if there is none. It blocks.
result<mailbox_stream> find_mailbox(const call_context& call, const std::string& address);

/// One event of a stream, or an empty one if there is no such. It blocks.
result<v1::Event> event_at(const call_context& call, const stream::key& stream,
                           std::uint64_t sequence);

/// Replaces a payload that is an artifact with that artifact's text. It blocks.
status open_text(const call_context& call, v1::Payload& text);

/// For a change whose response has only the sequence of its event.
template <class Response>
reply<actors::answer> with_sequence(reply<Response> done) {
  return then_answer<actors::answer>(std::move(done), [](const actors::answer& outcome) {
    Response response;
    response.set_sequence(outcome.sequence);
    return response;
  });
}

/// Asks the dispatcher, on whichever node it is, for the team's workers. It does not block.
void find_workers(const call_context& call, reply<v1::WorkersResponse> done);

}  // namespace stet::api
