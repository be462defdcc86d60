#pragma once

#include <string>

#include "base/result.hpp"
#include "stet/v1/state.pb.h"

/// An obligation is one side of an open request: a reply that is awaited, or one that is owed.
///
/// A request stands in two ledgers, its requester's and its replier's, which may be in two streams.
/// A reply fills only the requester's entry, so that alone says whether the request is answered.
namespace stet::mail {

/// The names of one address's rows, of unread mail and of obligations, start with this.
std::string rows_of(std::string_view address);
std::string rows_of(std::string_view address, v1::Obligation::Side side);
std::string row_name(const v1::Obligation& entry);

/// Whose ledger an entry is in, and who has its twin.
const std::string& holder_of(const v1::Obligation& entry);
const std::string& counterpart_of(const v1::Obligation& entry);

v1::Obligation entry_for(const v1::Mail& request, v1::Obligation::Side side);
/// The event that closes an obligation. With `tells`, the other side hears of it by a letter.
v1::ObligationClosed closing(const v1::Obligation& open, v1::ObligationClosed::How ending,
                             const std::string& reason, bool tells);

/// Whether unread mail may become a dead letter. A reply that has filled its request must not.
bool can_die_unread(const v1::Mail& mail);

/// The command that answers the mail; empty for a notice.
std::string answer_with(const v1::Mail& mail);

/// The key of the fact that says how mail died. It outlasts the dead letter.
inline std::string death_key(const std::string& id) { return "d" + id; }

}  // namespace stet::mail
