#include "core/stream/evolution.hpp"

#include "base/text.hpp"
#include "core/stream/receipts.hpp"

namespace stet::stream {
namespace {

void apply_letters_delivered(const evolution<state>& step, const v1::LettersDelivered& delivered) {
  for (const std::string& name : delivered.names()) step.state.outbox.erase(name);
}

}  // namespace

void index_references(const std::vector<reference>& named, index_entries& entries) {
  for (const reference& each : named)
    entries.push_back({cat(static_cast<char>(each.type), each.digest), "", index::references});
}

void apply_envelope(const evolution<state>& step) {
  const v1::Event& event = step.event;
  v1::HeadRow& head = step.head();
  head.set_sequence(event.sequence());
  head.set_updated_us(event.time_us());
  if (event.sequence() == 1) {
    head.set_team(event.team());
    head.set_id(id_in_log(event.stream()));
    head.set_started_us(event.time_us());
  }
  head.set_inheriting(!event.inherited_from().empty());
#define STET_APPLY(Type, field) \
  if (event.has_##field()) apply_##field(step, event.field());
  STET_STREAM_EVENTS(STET_APPLY)
#undef STET_APPLY
  index_references(references_in(event), step.entries);
  // A claim is repeated from its lease instead, for as long as that lasts.
  if (!event.request_id().empty() && !event.has_attempt_started())
    step.entries.push_back(receipt_for(event));
}

// Later events name a letter, so its name is part of the log's format: the event, the recipient,
// and how many that event has written to it before.
v1::Letter& write_letter(const evolution<state>& step, const std::string& recipient,
                         const std::string& task) {
  table<v1::Letter>& outbox = step.state.outbox;
  const std::string stem = cat(sortable(step.event.sequence()), " ", recipient, " ");
  v1::Letter& letter = outbox.edit(stem + sortable(outbox.starting_with(stem).size(), 3));
  letter.set_to(recipient);
  letter.set_task(task);
  return letter;
}

}  // namespace stet::stream
