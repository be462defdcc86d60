#include "events/fence.hpp"

namespace stet::events::fence {

bool admit(v1::Position& position, std::uint64_t offset, const v1::Record& record) {
  position.set_next(offset + 1);
  if (!record.claimant().empty()) {
    position.set_epoch(offset);
    position.set_owner(record.claimant());
    position.set_sequence(0);
    return true;
  }
  if (position.owner().empty() || record.epoch() != position.epoch() ||
      record.sequence() != position.sequence() + 1) {
    if (!record.has_layout()) position.set_dropped(position.dropped() + 1);
    return false;
  }
  position.set_sequence(record.sequence());
  return true;
}

bool is_in_place(std::uint64_t epoch, std::uint64_t sequence, std::uint64_t offset) {
  return offset == epoch + sequence;
}

}  // namespace stet::events::fence
