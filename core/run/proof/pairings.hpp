#pragma once

#include "core/run/transaction.hpp"

/// A source of evidence with `tests` runs again within its visit, for as long as its evidence asks
/// (docs/change.md).
namespace stet::run {

/// What the task is to run on next, if its evidence is still being compared with the base.
const v1::Pairing* next_pairing(const state& run, const workflow::task& task);

}  // namespace stet::run
