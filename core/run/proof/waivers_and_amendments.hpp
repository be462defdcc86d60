#pragma once

#include "core/run/transaction.hpp"

/// Waivers and amendments, which change what a run in flight is held to (docs/people.md).
namespace stet::run {

status waive_claim(transaction& txn, const waive& command);
status amend_contract(transaction& txn, const amend& command);
/// Describes a subject anew under the present contract, if an amendment or a fork may have changed
/// that.
v1::Subject under_contract(transaction& txn, v1::Subject subject);
/// Checks a subject against the paths that `terms` protects.
result<v1::Subject> hold_to(transaction& txn, const evidence::contract& terms, v1::Subject subject);
/// Refuses a new contract that needs other measurements of the base, which was measured only once.
status check_base_was_measured(const evidence::contract& old_terms,
                               const evidence::contract& new_terms);

}  // namespace stet::run
