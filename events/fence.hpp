#pragma once

#include <cstdint>

#include "stet/v1/log.pb.h"

/// Kafka takes a record from anyone, even from a node that has been replaced and does not know it.
/// These two rules make such a record harmless: no reader counts it, and no writer believes it.
namespace stet::events::fence {

/// The reader's rule. Moves the position past the record at `offset`, and gives whether it counts:
/// a claim does, and so does the next record of the latest claim's epoch.
bool admit(v1::Position& position, std::uint64_t offset, const v1::Record& record);

/// The writer's rule. Only at this one offset can nothing have come between a record and its claim.
bool is_in_place(std::uint64_t epoch, std::uint64_t sequence, std::uint64_t offset);

}  // namespace stet::events::fence
