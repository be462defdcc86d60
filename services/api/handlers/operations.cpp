#include "services/api/handlers/operations.hpp"

#include "actors/run_workflow.hpp"
#include "base/text.hpp"
#include "core/run/operating.hpp"
#include "core/run/roster.hpp"
#include "core/value/json.hpp"

namespace stet::api {

void await_letters(const call_context& call, const run::key& stream, std::uint64_t sequence,
                   reply<run::state> done) {
  constexpr auto patience = run::senders_patience * 3 / 2 / std::chrono::milliseconds(1);
  const auto have_gone = [sequence](const run::state& now) {
    return now.head->sequence() >= sequence &&
           now.outbox.starting_with(run::sortable(sequence) + " ").empty();
  };
  call.engine->await(stream, have_gone, patience, std::move(done));
}

result<std::string> address_to_read(const call_context& call, const std::string& named,
                                    bool only_state) {
  std::string own = call.address.empty() ? std::string(operations::operator_address) : call.address;
  if (named.empty()) return own;
  STET_TRY(operations::check_address(named));
  const std::string run = operations::run_in(own);
  std::string address = !run.empty() && operations::role_in(named).empty()
                            ? operations::address_of(run, named)
                            : named;
  if (call.address.empty() || address == own ||
      (only_state && (run.empty() || operations::run_in(address) == run)))
    return address;
  return fail(errc::permission_denied, "`", own, "` may not look at `", address, "`");
}

result<mailbox_stream> find_mailbox(const call_context& call, const std::string& address) {
  const run::key stream{call.team, operations::stream_for(address)};
  mailbox_stream found{STET_TRY(call.node().views.load(stream)).state};
  found.flow = STET_TRY(actors::workflow_of(call.node(), stream, found.state));
  if (!found.flow) return run::no_such_run(stream.id);
  if (!run::has_mailbox(found.state, *found.flow, address))
    return run::no_such_agent(found.state, *found.flow, address);
  return found;
}

status open_text(const call_context& call, v1::Payload& text) {
  if (artifact_of(text) != nullptr)
    text.set_text(to_text(STET_TRY(call.node().open(call.team, text))));
  return {};
}

}  // namespace stet::api
