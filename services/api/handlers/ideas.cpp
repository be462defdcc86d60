#include "services/api/call_context.hpp"

namespace stet::api {
namespace {

/// The event is the answer, so a request that comes again gets the same.
result<v1::AddIdeaResponse> read_offer(const call_context& call, const run::key& holder,
                                       std::uint64_t sequence) {
  v1::AddIdeaResponse response;
  STET_TRY(
      call.node().views.read_events(holder, sequence - 1, [&](const events::stored_event& stored) {
        *response.mutable_idea() = stored.event.idea_offered().idea();
        return false;
      }));
  return response;
}

}  // namespace

status serve(const call_context& call, const v1::AddIdeaRequest& request,
             reply<v1::AddIdeaResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  if (!request.run().empty()) STET_TRY(check_run_id(request.run()));
  run::offer_idea asked{.sender = call.task};
  asked.idea.set_title(request.title());
  asked.idea.set_body(request.body());
  asked.idea.set_priority(request.priority());
  const run::key holder{call.team, stream_holding(request.run())};
  auto describe = [call, holder](const actors::answer& outcome, reply<v1::AddIdeaResponse> next) {
    call.node().offload(std::move(next),
                        [=] { return read_offer(call, holder, outcome.sequence); });
  };
  call.engine->change(holder, command_of(call, std::move(asked), request.request_id()),
                      then<actors::answer>(std::move(done), std::move(describe)));
  return {};
}

status serve(const call_context& call, const v1::ChangeIdeaRequest& request,
             reply<v1::ChangeIdeaResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  if (!request.holder().empty()) STET_TRY(check_run_id(request.holder()));
  if (request.has_promote()) STET_TRY(check_own_id(request.promote()));
  if (request.has_give()) STET_TRY(check_run_id(request.give()));
  auto answer = [](const actors::answer& /*given*/, reply<v1::ChangeIdeaResponse> next) {
    next(v1::ChangeIdeaResponse());
  };
  call.engine->change({call.team, stream_holding(request.holder())},
                      command_of(call, run::change_idea{request}, request.request_id()),
                      then<actors::answer>(std::move(done), answer));
  return {};
}

result<v1::ListIdeasResponse> serve(const call_context& call, const v1::ListIdeasRequest& request) {
  constexpr std::size_t size = 200;
  auto found = STET_TRY(call.node().views.ideas(call.team, request.id(), request.page(), size));
  v1::ListIdeasResponse response;
  response.set_next_page(found.next.value_or(""));
  for (v1::Idea& each : found.entries) {
    const bool of_run =
        request.run().empty() || each.run() == request.run() || each.holder() == request.run();
    if (of_run &&
        (request.status() == v1::Idea::STATUS_UNSPECIFIED || each.status() == request.status()))
      *response.add_ideas() = std::move(each);
  }
  return response;
}

}  // namespace stet::api
