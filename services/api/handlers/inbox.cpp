#include "actors/attempts/stored_trees.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

result<v1::InboxResponse> read_inbox(const call_context& call, const std::string& page,
                                     const std::string& cursor) {
  constexpr std::size_t size = 50;
  const auto found = STET_TRY(call.node().views.inbox(call.team, page, size));
  v1::InboxResponse response;
  response.mutable_questions()->Add(found.entries.begin(), found.entries.end());
  response.set_next_page(found.next.value_or(""));
  response.set_cursor(cursor);
  return response;
}

status list_inbox(const call_context& call, const v1::InboxRequest& request,
                  reply<v1::InboxResponse>& done) {
  auto read = std::bind_front(read_inbox, call, request.page());
  call.engine->watch_inbox(request.cursor(), request.wait_ms(),
                           then_offload<std::string>(call, std::move(done), std::move(read)));
  return {};
}

status decide_question(const call_context& call, const v1::DecideRequest& request,
                       reply<v1::DecideResponse>& done) {
  const stream::key stream{call.team, stream::stream_in(request.question())};
  if (!check_stream_id(stream.id))
    return fail(errc::not_found, "there is no request `", plain_line(clip(request.question(), 140)),
                "`; `stet inbox` shows their ids, such as RUN:12");
  STET_TRY(check_event(request.event()));
  value data = STET_TRY(json_field(call, "data_json", request.data_json()));
  STET_TRY(check_request_id(request.request_id()));
  inbox::respond asked{request.question(), request.event(),
                       request.reason(),   request.brief(),
                       std::move(data),    {request.take().begin(), request.take().end()},
                       request.base(),     request.tree()};
  // An answer that is a reply to mail leaves the inbox once it has arrived.
  auto await = [call, stream](const actors::answer& outcome, reply<actors::answer> next) {
    await_letters(call, stream, outcome.sequence,
                  [outcome, next = std::move(next)](
                      const result<aggregates::any_state>& /*after*/) mutable { next(outcome); });
  };
  auto decide = [call, stream, id = request.request_id()](inbox::respond ready,
                                                          reply<actors::answer> next) {
    call.engine->change(stream,
                        command_of(call, aggregates::action_for(stream.kind, std::move(ready)), id),
                        std::move(next));
  };
  reply<actors::answer> decided =
      then<actors::answer>(with_sequence(std::move(done)), std::move(await));
  if (asked.tree.empty()) {
    decide(std::move(asked), std::move(decided));
    return {};
  }
  auto check = [call, asked = std::move(asked)]() -> result<inbox::respond> {
    if (asked.base.empty()) return invalid("give as `base` the tree that was edited into `tree`");
    STET_TRY(actors::check_tree(call.node().artifacts, call.team, asked.base));
    STET_TRY(actors::check_edit(call.node().artifacts, call.team, asked.base, asked.tree));
    return asked;
  };
  call.node().offload(then<inbox::respond>(std::move(decided), std::move(decide)),
                      std::move(check));
  return {};
}

result<token_check> tasks_may_not_decide(const call_context& /*call*/,
                                         const v1::DecideRequest& /*request*/) {
  return fail(errc::permission_denied, "only a person answers a request, and never a task");
}

placement owner_of_question(const call_context& call, const v1::DecideRequest& request) {
  return owner_of(call, stream::stream_in(request.question()));
}

}  // namespace

STET_ROW(Inbox::List, list_inbox, who::viewers, tasks_may::not_call, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Inbox::Decide, decide_question, who::operators | who::approvers, tasks_may_not_decide,
         owner_of_question, consistency::local, ordinary);

}  // namespace stet::api
