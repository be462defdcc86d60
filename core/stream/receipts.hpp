#pragma once

#include "core/stream/transaction.hpp"

/// A request counts once, however often it is sent.
namespace stet::stream {

/// The fact by which an event's request is known if it comes again.
index_entry receipt_for(const v1::Event& event);
/// The first answer again, if the transaction's request has been seen.
std::optional<outcome> first_answer(transaction& txn);

}  // namespace stet::stream
