#pragma once

#include "core/mail/host.hpp"

/// What comes to a mailbox: mail, and word of what became of its own.
namespace stet::mail {

status pop_mail(transaction& txn, const v1::PopMailRequest& request);
/// Takes a letter that has mail, a dead letter, or word that a request is closed.
status receive_letter(transaction& txn, const v1::Letter& letter);
/// Acts on word that mail from this stream has arrived, or been refused.
void conclude_mail(transaction& txn, const v1::Mail& mail, const std::string& refusal);
/// A person's answer to a notice about mail or an agent.
status answer_notice(transaction& txn, const inbox::respond& answer);

}  // namespace stet::mail
