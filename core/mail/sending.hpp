#pragma once

#include "core/mail/host.hpp"

/// The sender's side of mail: what it may send, and what it does about what it has sent.
namespace stet::mail {

/// A sender waits this long to hear what became of its mail, and a little more. Whatever dies later
/// is told to it by a notice.
inline constexpr duration senders_patience = std::chrono::seconds(10);

status send_mail(transaction& txn, const v1::SendMailRequest& request);
status redeliver_mail(transaction& txn, const v1::RedeliverMailRequest& request);
/// Gives a verdict on a reply, or drops a request or a dead letter.
status settle_mail(transaction& txn, const v1::SettleMailRequest& request);

/// The address that the caller acts as: its own, or a human role that a person names.
result<std::string> identify(const transaction& txn, const std::string& acts_as);
/// Whether the team's policy says who may talk, since one of the two is a standing agent.
bool is_for_the_policy(const transaction& txn, const std::string& own, const std::string& other);

/// Whether this stream lets `own` and `other` exchange mail.
bool has_edge(const transaction& txn, const std::string& own, const std::string& other);

}  // namespace stet::mail
