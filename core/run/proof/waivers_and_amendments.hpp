#pragma once

#include "core/run/transaction.hpp"

/// Changes to what a run in flight is held to.
///
namespace stet::run {

status waive_claim(transaction& txn, const waive& command);
status amend_contract(transaction& txn, const amend& command);
/// A subject, which may have been described under an earlier contract, under the present one.
v1::Subject under_contract(transaction& txn, v1::Subject subject);
result<v1::Subject> hold_to(transaction& txn, const evidence::contract& terms, v1::Subject subject);
/// The base was measured once, before the first state.
status check_base_was_measured(const evidence::contract& earlier, const evidence::contract& after);

}  // namespace stet::run
