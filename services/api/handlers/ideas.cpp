#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

/// The stream that has an idea, given the run that holds it, if any does.
std::string stream_holding(const std::string& holder) {
  return holder.empty() ? std::string(stream::ideas_id) : holder;
}

status add_idea(const call_context& call, const v1::AddIdeaRequest& request,
                reply<v1::AddIdeaResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  if (!request.run().empty()) STET_TRY(check_run_id(request.run()));
  ideas::offer_idea asked{.sender = call.task};
  asked.idea.set_title(request.title());
  asked.idea.set_body(request.body());
  asked.idea.set_priority(request.priority());
  const stream::key holder{call.team, stream_holding(request.run())};
  // The event is the answer, so a request that comes again gets the same.
  auto describe = [call, holder](const actors::answer& outcome) -> result<v1::AddIdeaResponse> {
    const v1::Event event = STET_TRY(event_at(call, holder, outcome.sequence));
    v1::AddIdeaResponse response;
    *response.mutable_idea() = event.idea_offered().idea();
    return response;
  };
  call.engine->change(
      holder,
      command_of(call, aggregates::action_for(holder.kind, std::move(asked)), request.request_id()),
      then_offload<actors::answer>(call, std::move(done), std::move(describe)));
  return {};
}

status change_idea(const call_context& call, const v1::ChangeIdeaRequest& request,
                   reply<v1::ChangeIdeaResponse>& done) {
  STET_TRY(check_request_id(request.request_id()));
  if (!request.holder().empty()) STET_TRY(check_run_id(request.holder()));
  if (request.has_promote()) STET_TRY(check_own_id(request.promote()));
  if (request.has_give()) STET_TRY(check_run_id(request.give()));
  const stream::key holder{call.team, stream_holding(request.holder())};
  const auto answer = [](const actors::answer& /*outcome*/) { return v1::ChangeIdeaResponse(); };
  call.engine->change(
      holder, command_of(call, aggregates::action_for(holder.kind, request), request.request_id()),
      then_answer<actors::answer>(std::move(done), answer));
  return {};
}

result<v1::ListIdeasResponse> list_ideas(const call_context& call,
                                         const v1::ListIdeasRequest& request) {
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

/// A task may to its own run, and an agent to the team's queue.
result<token_check> tasks_may_offer_ideas(const call_context& call,
                                          const v1::AddIdeaRequest& request) {
  if (call.agent && request.run().empty()) return token_check::alive;
  return if_own_run(call, request.run(), token_check::by_editor);
}

result<token_check> tasks_may_list_ideas(const call_context& call,
                                         const v1::ListIdeasRequest& request) {
  if (call.agent && request.run().empty()) return token_check::alive;
  return if_own_run(call, request.run(), token_check::alive);
}

placement owner_of_new_idea(const call_context& call, const v1::AddIdeaRequest& request) {
  return owner_of(call, stream_holding(request.run()));
}

placement owner_of_idea(const call_context& call, const v1::ChangeIdeaRequest& request) {
  return owner_of(call, stream_holding(request.holder()));
}

}  // namespace

STET_ROW(Ideas::Add, add_idea, who::operators, tasks_may_offer_ideas, owner_of_new_idea,
         consistency::local, {.run_defaults_to_own = true});
STET_ROW(Ideas::Change, change_idea, who::operators, tasks_may::not_call, owner_of_idea,
         consistency::local, ordinary);
STET_ROW(Ideas::List, list_ideas, who::viewers, tasks_may_list_ideas, served_by::any_node,
         consistency::caught_up, {.run_defaults_to_own = true});

}  // namespace stet::api
