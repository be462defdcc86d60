#include "services/api/handlers/operations.hpp"

#include "actors/streams/run_workflow.hpp"
#include "base/text.hpp"
#include "core/mail/sending.hpp"
#include "core/value/json.hpp"

namespace stet::api {

void await_letters(const call_context& call, const stream::key& stream, std::uint64_t sequence,
                   reply<aggregates::any_state> done) {
  constexpr auto patience = mail::senders_patience * 3 / 2 / std::chrono::milliseconds(1);
  const auto have_gone = [sequence](const aggregates::any_state& now) {
    return now->head->sequence() >= sequence &&
           now->outbox.starting_with(stream::sortable(sequence) + " ").empty();
  };
  call.engine->await(stream, have_gone, patience, std::move(done));
}

result<std::string> address_to_read(const call_context& call, const std::string& named,
                                    bool only_state) {
  std::string own = call.address.empty() ? std::string(mail::operator_address) : call.address;
  if (named.empty()) return own;
  STET_TRY(mail::check_address(named));
  const std::string run = mail::run_in(own);
  std::string address =
      !run.empty() && mail::role_in(named).empty() ? mail::address_of(run, named) : named;
  if (call.address.empty() || address == own ||
      (only_state && (run.empty() || mail::run_in(address) == run)))
    return address;
  return fail(errc::permission_denied, "`", own, "` may not look at `", address, "`");
}

result<mailbox_stream> find_mailbox(const call_context& call, const std::string& address) {
  const stream::key stream{call.team, mail::stream_for(address)};
  mailbox_stream found{STET_TRY(call.node().views.load(stream)).state};
  found.flow = STET_TRY(actors::workflow_of(call.node(), call.team, found.state.run()));
  if (!found.flow && stream.kind == stream::kind::run) return stream::no_such_stream(stream.id);
  if (!found.state.host(found.flow.get()).has_mailbox(address))
    return found.state.host(found.flow.get()).no_such_agent(address);
  return found;
}

result<v1::Event> event_at(const call_context& call, const stream::key& stream,
                           std::uint64_t sequence) {
  v1::Event found;
  STET_TRY(call.node().views.read_events(stream, sequence - 1, [&](events::stored_event& stored) {
    found.Swap(&stored.event);
    return false;
  }));
  return found;
}

status open_text(const call_context& call, v1::Payload& text) {
  if (artifact_of(text) != nullptr)
    text.set_text(to_text(STET_TRY(call.node().open(call.team, text))));
  return {};
}

}  // namespace stet::api
