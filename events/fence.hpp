#pragma once

#include <cstdint>

#include "stet/v1/log.pb.h"

/// Kafka takes a record from anyone, even from a node that has been replaced and does not know it.
/// These two rules make such a record harmless: no reader counts it, and no writer believes it.
namespace stet::events::fence {

/// The reader's rule. Moves the position past the record at `offset`, and returns whether it
/// counts: an epoch marker does, and so does the next record of the latest marker's epoch.
bool admit(v1::Position& position, std::uint64_t offset, const v1::Record& record);

/// The writer's rule: only at this offset can nothing lie between a record and its epoch marker.
bool is_in_place(std::uint64_t epoch, std::uint64_t sequence, std::uint64_t offset);

}  // namespace stet::events::fence
