#pragma once

#include "core/mail/host.hpp"

/// Who may write to whom; and how a sender sends, sends again, judges a reply or withdraws
/// (docs/mail.md).
namespace stet::mail {

/// The API holds a call that sends mail for longer than this, to tell whether the mail arrived. If
/// it is refused later than this, its sender gets a notice.
inline constexpr duration senders_patience = std::chrono::seconds(10);

status send_mail(transaction& txn, const v1::SendMailRequest& request);
status redeliver_mail(transaction& txn, const v1::RedeliverMailRequest& request);
/// Gives a verdict on a reply, or drops a request or a dead letter.
status settle_mail(transaction& txn, const v1::SettleMailRequest& request);

/// The address that the caller acts as: its own, or a human role that a person names.
result<std::string> identify(const transaction& txn, const std::string& acts_as);
/// Whether the team's policy, and not the stream, decides if these two may exchange mail. It does
/// if it has `talk`, one of them is a standing agent, and neither is the operator.
bool is_for_the_policy(const transaction& txn, const std::string& own, const std::string& other);
/// Whether `own`, an address of this stream, may exchange mail with `other`.
bool has_edge(const transaction& txn, const std::string& own, const std::string& other);

}  // namespace stet::mail
