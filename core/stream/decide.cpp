#include "core/stream/decide.hpp"

namespace stet::stream {

status check_fits_a_batch(const outcome& made, const context& context) {
  if (made.bytes <= context.bounds.batch || context.replay != nullptr) return {};
  return over_limit("what this step would log", "batch", context.bounds.batch);
}

status take_in_event(transaction& txn, const take_in& command) {
  v1::Event event = command.event;
  // Its old id may stand for other mail here, now or later.
  if (event.has_mail_died())
    event.mutable_mail_died()->mutable_letter()->mutable_mail()->set_id(txn.next_id());
  event.clear_withheld();
  event.clear_cause();
  txn.logged_command().mutable_take_in();
  txn.record_event_as_sender(std::move(event));
  return {};
}

status conclude_letters(
    transaction& txn, const delivered& command,
    const std::function<void(const v1::Letter&, const std::string&)>& conclude) {
  v1::LettersDelivered done;
  for (const auto& [name, refusal] : command.letters) {
    const v1::Letter* letter = txn.common().outbox.find(name);
    if (letter == nullptr || txn.is_full()) continue;
    done.add_names(name);
    conclude(*letter, refusal);
  }
  if (done.names().empty()) return {};
  txn.record(std::move(done));
  log_delivery(txn, command);
  return {};
}

}  // namespace stet::stream
