#include "events/fence.hpp"

namespace stet::events::fence {

bool admit(v1::Position& at, std::uint64_t offset, const v1::Record& record) {
  at.set_next(offset + 1);
  if (!record.claimant().empty()) {
    at.set_epoch(offset);
    at.set_owner(record.claimant());
    at.set_sequence(0);
    return true;
  }
  if (at.owner().empty() || record.epoch() != at.epoch() ||
      record.sequence() != at.sequence() + 1) {
    if (!record.has_layout()) at.set_dropped(at.dropped() + 1);
    return false;
  }
  at.set_sequence(record.sequence());
  return true;
}

bool is_in_place(std::uint64_t epoch, std::uint64_t sequence, std::uint64_t offset) {
  return offset == epoch + sequence;
}

}  // namespace stet::events::fence
