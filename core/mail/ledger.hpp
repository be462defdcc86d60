#pragma once

#include <optional>
#include <string>

#include "base/result.hpp"
#include "stet/v1/state.pb.h"

/// What holds for mail and obligations wherever they are.
///
/// A request stands in two ledgers, its requester's and its replier's, which may be in two streams.
/// The requester's is the one that a reply fills, so it alone says whether and by what.
namespace stet::mail {

/// The names of one address's rows, of unread mail and of obligations, start with this.
std::string rows_of(std::string_view address);
std::string rows_of(std::string_view address, v1::Obligation::Side side);
std::string row_name(const v1::Obligation& entry);

/// Whose ledger an entry is in, and who has its twin.
const std::string& holder_of(const v1::Obligation& entry);
const std::string& counterpart_of(const v1::Obligation& entry);

v1::Obligation entry_for(const v1::Mail& request, v1::Obligation::Side side);

/// Whether unread mail may become a dead letter. A reply that has filled its request must not.
bool can_die_unread(const v1::Mail& mail);

v1::DeadLetter dead_letter(const v1::Mail& mail, std::string_view refusal);

/// The command that answers the mail; empty for a notice.
std::string answer_with(const v1::Mail& mail);

/// The key of the fact that says how mail died. It outlasts the dead letter.
inline std::string death_key(const std::string& id) { return "d" + id; }

}  // namespace stet::mail
