// Fencing switched off, to show that the fault suite's checker would notice.
#include "events/fence.hpp"

namespace stet::events::fence {

bool admit(v1::Position& position, std::uint64_t offset, const v1::Record& record) {
  position.set_next(offset + 1);
  if (!record.claimant().empty()) {
    position.set_epoch(offset);
    position.set_owner(record.claimant());
  }
  position.set_sequence(offset - position.epoch());
  return true;
}

bool is_in_place(std::uint64_t /*epoch*/, std::uint64_t /*sequence*/, std::uint64_t /*offset*/) {
  return true;
}

}  // namespace stet::events::fence
