#include "core/mail/expiry.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

namespace stet::mail {
namespace {

time_us due_time(const host& host, const v1::MailRow& row) {
  if (row.for_person()) return 0;
  if (host.ended()) return host.place->ended_us();
  if (!can_die_unread(row.mail())) return 0;
  return later(row.mail().sent_us(), std::chrono::milliseconds(row.mail().expires_after_ms()));
}

time_us due_time(const host& host, const v1::ObligationRow& row) {
  const v1::Obligation& open = row.obligation();
  if (open.stage() == v1::Obligation::STAGE_ANSWERING) return 0;
  if (host.ended()) return host.place->ended_us();
  return open.side() == v1::Obligation::SIDE_REQUESTER && !open.overdue() ? open.due_us() : 0;
}

void act_on(transaction& txn, const v1::MailRow& row) {
  v1::MailExpired expired;
  expired.set_agent(row.mail().to());
  expired.set_id(row.mail().id());
  const std::chrono::milliseconds allowed(row.mail().expires_after_ms());
  expired.set_reason(
      cat("`", row.mail().to(), "` had not read it ",
          txn.host().ended() ? "when its run ended" : "after " + format_duration(allowed)));
  txn.record(std::move(expired));
}

void act_on(transaction& txn, const v1::ObligationRow& row) {
  const v1::Obligation& open = row.obligation();
  if (open.stage() == v1::Obligation::STAGE_OPEN && !txn.host().ended()) {
    v1::RequestOverdue overdue;
    overdue.set_id(open.id());
    txn.record(std::move(overdue));
    return;
  }
  const bool is_twin_here = stream_for(counterpart_of(open)) == txn.key().id;
  txn.record(closing(
      open, v1::ObligationClosed::HOW_LAPSED,
      txn.host().ended() ? cat("the run of `", holder_of(open), "` ended") : "no verdict was given",
      open.stage() == v1::Obligation::STAGE_OPEN && !is_twin_here));
}

template <class Row>
void act_on_due(transaction& txn, const table<Row>& rows) {
  // One row's event may take another away.
  for (const auto& row : table(rows)) {
    if (is_due(txn, due_time(txn.host(), *row)) && rows.find(row->name()) != nullptr)
      act_on(txn, *row);
  }
}

}  // namespace

time_us next_expiry(const host& host) {
  time_us next = 0;
  for (const auto& row : host.rows.unread) next = earlier(next, due_time(host, *row));
  for (const auto& row : host.rows.ledger) next = earlier(next, due_time(host, *row));
  return next;
}

void expire_due(transaction& txn) {
  act_on_due(txn, txn.rows().unread);
  act_on_due(txn, txn.rows().ledger);
}

}  // namespace stet::mail
