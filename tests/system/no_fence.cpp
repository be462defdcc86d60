// Fencing switched off, to show that the fault suite's checker would notice.
#include "events/fence.hpp"

namespace stet::events::fence {

bool admit(v1::Position& at, std::uint64_t offset, const v1::Record& record) {
  at.set_next(offset + 1);
  if (!record.claimant().empty()) {
    at.set_epoch(offset);
    at.set_owner(record.claimant());
  }
  at.set_sequence(offset - at.epoch());
  return true;
}

bool is_in_place(std::uint64_t /*epoch*/, std::uint64_t /*sequence*/, std::uint64_t /*offset*/) {
  return true;
}

}  // namespace stet::events::fence
