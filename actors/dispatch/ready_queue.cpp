#include "actors/dispatch/ready_queue.hpp"

#include "base/assert.hpp"
#include "projections/task_index.hpp"

namespace stet::actors {

void ready_queue::add(v1::ReadyRow entry) {
  std::string place = projections::place_in_queue(entry);
  if (spilled_ && place >= *spilled_) return;
  entries_.emplace_hint(entries_.end(), std::move(place), std::move(entry));
  if (entries_.size() > window) spill_from(std::string(entries_.rbegin()->first));
}

void ready_queue::remove(const v1::ReadyRow& entry) {
  entries_.erase(projections::place_in_queue(entry));
}

const v1::ReadyRow* ready_queue::front() const {
  // Entries that came during a refill are younger than those that it will bring.
  return entries_.empty() || refilling_ ? nullptr : &entries_.begin()->second;
}

v1::ReadyRow ready_queue::pop() {
  STET_ASSERT(front() != nullptr);
  return std::move(entries_.extract(entries_.begin()).mapped());
}

std::optional<std::string> ready_queue::begin_refill() {
  if (refilling_ || !entries_.empty() || !spilled_) return std::nullopt;
  refilling_ = true;
  return std::exchange(spilled_, std::nullopt);
}

void ready_queue::end_refill(projections::page<v1::ReadyRow> read) {
  STET_ASSERT(refilling_);
  refilling_ = false;
  if (read.next) spill_from(*read.next);
  for (v1::ReadyRow& entry : read.entries) add(std::move(entry));
}

void ready_queue::spill_from(const std::string& place) {
  if (!spilled_ || place < *spilled_) spilled_ = place;
  entries_.erase(entries_.lower_bound(*spilled_), entries_.end());
}

}  // namespace stet::actors
