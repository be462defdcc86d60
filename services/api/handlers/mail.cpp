#include "core/mail/evolve_mail.hpp"
#include "services/api/handlers/operations.hpp"
#include "services/api/routing/method_row.hpp"

namespace stet::api {
namespace {

constexpr std::size_t page_size = 100;
constexpr std::size_t mail_page_bytes = mib;

/// What came of the event that sent mail. With no id, it is the mail that the event first sent.
result<v1::Delivery> delivery_of(const call_context& call, const aggregates::any_state& state,
                                 std::uint64_t sequence, const std::string& id) {
  v1::Delivery delivery;
  delivery.set_id(id.empty() ? stream::event_id(state->head->id(), sequence) : id);
  v1::DeadLetter death = state.as<mail::state>().dead[delivery.id()].letter();
  // A request that is sent again gets its first answer, though the dead letter has been dropped.
  if (id.empty() && !death.has_mail())
    death.ParseFromString(STET_TRY(call.node().views.fact({call.team, state->head->id()},
                                                          mail::death_key(delivery.id())))
                              .value_or(""));
  delivery.set_status(death.cause() != v1::DeadLetter::CAUSE_UNSPECIFIED ? v1::Delivery::STATUS_DEAD
                      : state->outbox.starting_with(stream::sortable(sequence) + " ").empty()
                          ? v1::Delivery::STATUS_DELIVERED
                          : v1::Delivery::STATUS_ON_ITS_WAY);
  delivery.set_cause(death.cause());
  delivery.set_reason(death.reason());
  return delivery;
}

template <class Response>
auto delivery_response(const call_context& call, const std::string& id) {
  return [call, id](const stream::key& stream, std::uint64_t sequence, reply<Response> done) {
    auto describe = [call, sequence, id](const aggregates::any_state& state) -> result<Response> {
      Response response;
      *response.mutable_delivery() = STET_TRY(delivery_of(call, state, sequence, id));
      return response;
    };
    await_letters(call, stream, sequence,
                  then_offload<aggregates::any_state>(call, std::move(done), std::move(describe)));
  };
}

status check_mail_id(const std::string& id) {
  if (check_stream_id(stream::stream_in(id))) return {};
  return invalid("`", plain_line(clip(id, 140)),
                 "` is no message's id, which is like @alice:7 or RUN:12");
}

result<v1::PopMailResponse> read_popped(const call_context& call, const stream::key& stream,
                                        const std::string& request_id) {
  const auto stored =
      STET_TRY(call.node().views.fact(stream, mail::popped_key(actor_of(call), request_id)));
  v1::PopMailResponse response;
  response.ParseFromString(stored.value_or(""));
  for (v1::Mail& each : *response.mutable_mail()) STET_TRY(open_text(call, *each.mutable_body()));
  return response;
}

result<v1::WatchMailResponse> read_arrivals(const call_context& call, const std::string& address,
                                            std::uint64_t cursor,
                                            const aggregates::any_state& state) {
  v1::WatchMailResponse response;
  response.set_cursor(cursor);
  std::uint64_t bytes = 0;
  STET_TRY(call.node().views.read_events(
      {call.team, mail::stream_for(address)}, cursor, [&](const events::stored_event& stored) {
        const v1::Mail& mail = stored.event.mail_arrived().mail();
        response.set_cursor(stored.event.sequence());
        bytes += stored.bytes.size() + mail.body().text_artifact().size();
        if (mail.to() == address) {
          v1::WatchMailResponse::Arrival& arrival = *response.add_arrivals();
          *arrival.mutable_mail() = mail;
          arrival.set_cursor(stored.event.sequence());
        }
        return bytes < mail_page_bytes;
      }));
  for (auto& each : *response.mutable_arrivals())
    STET_TRY(open_text(call, *each.mutable_mail()->mutable_body()));
  response.set_closed(state.run().ended() && state->outbox.size() == 0 &&
                      response.cursor() >= state->head->sequence());
  return response;
}

/// Reads an index one entry at a time, since any may have a long text, until `take` has had a page.
template <class Read, class Take>
result<std::string> read_page(std::string page, Read read, Take take) {
  std::size_t bytes = 0;
  for (std::size_t count = 0; count < page_size && bytes < mail_page_bytes; ++count) {
    auto found = STET_TRY(read(page));
    for (auto& each : found.entries) bytes += STET_TRY(take(each));
    if (!found.next) return "";
    page = *found.next;
  }
  return page;
}

result<v1::ListMailResponse> list_thread(const call_context& call,
                                         const v1::ListMailRequest& request) {
  STET_TRY(check_mail_id(request.thread()));
  v1::ListMailResponse response;
  response.set_next_page(STET_TRY(read_page(
      request.page(),
      [&](const std::string& page) {
        return call.node().views.thread(call.team, request.thread(), page, 1);
      },
      [&](v1::Mail& mail) -> result<std::size_t> {
        if (!call.address.empty() && call.address != mail.from() && call.address != mail.to())
          return 0U;
        STET_TRY(open_text(call, *mail.mutable_body()));
        return (*response.add_mail() = std::move(mail)).ByteSizeLong();
      })));
  return response;
}

status send_mail(const call_context& call, const v1::SendMailRequest& request,
                 reply<v1::SendMailResponse>& done) {
  if (!request.as().empty()) STET_TRY(mail::check_address(request.as()));
  if (request.for_case() == v1::SendMailRequest::FOR_NOT_SET)
    return invalid("give `to`, or `reply_to`");
  // It goes into the command that the recipient is told to answer with.
  if (!request.thread().empty() && !check_mail_id(request.thread()))
    return invalid("a thread goes by the id of its first message, such as @alice:7");
  return operate(call, request, done, delivery_response<v1::SendMailResponse>(call, ""));
}

status redeliver_mail(const call_context& call, const v1::RedeliverMailRequest& request,
                      reply<v1::RedeliverMailResponse>& done) {
  STET_TRY(check_mail_id(request.id()));
  return operate(call, request, done,
                 delivery_response<v1::RedeliverMailResponse>(call, request.id()));
}

status pop_mail(const call_context& call, const v1::PopMailRequest& request,
                reply<v1::PopMailResponse>& done) {
  if (!request.as().empty()) STET_TRY(mail::check_address(request.as()));
  return operate(
      call, request, done,
      [call, id = request.request_id()](const stream::key& stream, std::uint64_t /*sequence*/,
                                        reply<v1::PopMailResponse> next) {
        call.node().offload(std::move(next), [=] { return read_popped(call, stream, id); });
      });
}

status settle_mail(const call_context& call, const v1::SettleMailRequest& request,
                   reply<v1::SettleMailResponse>& done) {
  STET_TRY(check_mail_id(request.id()));
  auto await = [call](const stream::key& stream, std::uint64_t sequence,
                      reply<v1::SettleMailResponse> next) {
    await_letters(call, stream, sequence,
                  [next = std::move(next)](const result<aggregates::any_state>& /*after*/) mutable {
                    next(v1::SettleMailResponse());
                  });
  };
  return operate(call, request, done, std::move(await));
}

status watch_mail(const call_context& call, const v1::WatchMailRequest& request,
                  reply<v1::WatchMailResponse>& done) {
  const std::string address = STET_TRY(address_to_read(call, request.agent()));
  auto await = [call, address, after = request.after(), wait_ms = request.wait_ms()](
                   const mailbox_stream& /*found*/, reply<v1::WatchMailResponse> next) {
    const auto has_news = [after](const aggregates::any_state& now) {
      return now->head->sequence() > after || (now.run().ended() && now->outbox.size() == 0);
    };
    auto read = std::bind_front(read_arrivals, call, address, after);
    call.engine->await({call.team, mail::stream_for(address)}, has_news, wait_ms,
                       then_offload<aggregates::any_state>(call, std::move(next), std::move(read)));
  };
  call.node().offload(then<mailbox_stream>(std::move(done), std::move(await)),
                      [call, address] { return find_mailbox(call, address); });
  return {};
}

result<v1::ListMailResponse> list_mail(const call_context& call,
                                       const v1::ListMailRequest& request) {
  if (!request.thread().empty()) return list_thread(call, request);
  const std::string address = STET_TRY(address_to_read(call, request.agent()));
  const aggregates::any_state state = STET_TRY(find_mailbox(call, address)).state;
  v1::ListMailResponse response;
  std::size_t bytes = 0;
  for (const auto& row : state.as<mail::state>().unread.starting_with(mail::rows_of(address))) {
    if (row->name() < request.page()) continue;
    if (bytes >= mail_page_bytes) {
      response.set_next_page(row->name());
      break;
    }
    v1::Mail& mail = *response.add_mail() = row->mail();
    STET_TRY(open_text(call, *mail.mutable_body()));
    bytes += mail.ByteSizeLong();
  }
  return response;
}

result<v1::DeadMailResponse> list_dead_mail(const call_context& call,
                                            const v1::DeadMailRequest& request) {
  v1::DeadMailResponse response;
  response.set_next_page(STET_TRY(read_page(
      request.page(),
      [&](const std::string& page) { return call.node().views.dead_letters(call.team, page, 1); },
      [&](v1::DeadLetter& letter) -> result<std::size_t> {
        if (!call.address.empty() && call.address != letter.mail().from()) return 0U;
        STET_TRY(open_text(call, *letter.mutable_mail()->mutable_body()));
        return (*response.add_letters() = std::move(letter)).ByteSizeLong();
      })));
  return response;
}

template <class Request>
result<token_check> tasks_may_if_sender(const call_context& call, const Request& request) {
  if (stream_changed_by(call, request) == own_stream(call)) return token_check::by_editor;
  return fail(errc::permission_denied, "only the sender of `", plain_line(clip(request.id(), 140)),
              "`, or a person, may do that");
}

}  // namespace

STET_ROW(Mailboxes::Send, send_mail, who::operators | who::approvers, tasks_may::change,
         served_by::stream_owner, consistency::local, ordinary);
STET_ROW(Mailboxes::Redeliver, redeliver_mail, who::operators | who::approvers, tasks_may_if_sender,
         served_by::stream_owner, consistency::local, ordinary);
STET_ROW(Mailboxes::Pop, pop_mail, who::operators | who::approvers, tasks_may::change,
         served_by::stream_owner, consistency::local, ordinary);
STET_ROW(Mailboxes::Settle, settle_mail, who::operators | who::approvers, tasks_may_if_sender,
         served_by::stream_owner, consistency::local, ordinary);
STET_ROW(Mailboxes::Watch, watch_mail, who::viewers, tasks_may::read, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Mailboxes::List, list_mail, who::viewers, tasks_may::read, served_by::any_node,
         consistency::caught_up, ordinary);
STET_ROW(Mailboxes::Dead, list_dead_mail, who::viewers, tasks_may::read, served_by::any_node,
         consistency::caught_up, ordinary);

}  // namespace stet::api
