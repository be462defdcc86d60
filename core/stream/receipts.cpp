#include "core/stream/receipts.hpp"

#include "base/text.hpp"
#include "core/stream/refusals.hpp"

namespace stet::stream {
namespace {

/// For a caller. Letters and results count once for ever.
constexpr duration life_of_request_id = std::chrono::days(1);

std::string receipt_key(const v1::Actor& sender, std::string_view request_id) {
  return cat("r", static_cast<int>(sender.kind()), sender.name(), '\0', request_id);
}

}  // namespace

index_entry receipt_for(const v1::Event& event) {
  v1::Receipt receipt;
  receipt.set_sequence(event.sequence());
  receipt.set_time_us(event.time_us());
  receipt.set_request_digest(event.request_digest());
  if (event.has_signal_ignored()) *receipt.mutable_ignored() = event.signal_ignored();
  if (event.has_mail_refused()) *receipt.mutable_refused() = event.mail_refused();
  return {receipt_key(event.by(), event.request_id()), receipt.SerializeAsString()};
}

std::optional<outcome> first_answer(transaction& txn) {
  const envelope& sent = txn.envelope();
  if (sent.request_id.empty()) return std::nullopt;
  const auto stored = txn.look_up(receipt_key(sent.by, sent.request_id));
  if (!stored) return std::nullopt;
  v1::Receipt receipt;
  receipt.ParseFromString(*stored);
  if (is_a_caller(sent.by) && txn.now() >= later(receipt.time_us(), life_of_request_id))
    return std::nullopt;
  if (!receipt.request_digest().empty() && receipt.request_digest() != sent.request_digest)
    return outcome{.verdict = fail(errc::already_exists, "you have used the request id `",
                                   plain_line(sent.request_id),
                                   "` for another request; give each request an id of its own")};
  return outcome{.verdict = receipt.has_ignored()   ? refusal_of(receipt.ignored())
                            : receipt.has_refused() ? refusal_of(receipt.refused())
                                                    : status(),
                 .sequence = receipt.sequence()};
}

}  // namespace stet::stream
