#pragma once

#include "core/stream/transaction.hpp"

/// A request counts once, however often it is sent.
namespace stet::stream {

/// What an event with a request id leaves, for the day that the request comes again.
index_entry receipt_for(const v1::Event& event);
/// The first answer again, if the transaction's request has been seen.
std::optional<outcome> first_answer(transaction& txn);

}  // namespace stet::stream
