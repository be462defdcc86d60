#pragma once

#include <map>
#include <optional>
#include <string>

#include "projections/views.hpp"

namespace stet::actors {

/// The front of one queue, in memory. The rest stays in the views' index until it is needed.
///
/// An entry here is only a proposal, which the editor may refuse. So it does no harm to hold one
/// twice, or too long; the one duty is never to lose track of any.
class ready_queue {
 public:
  static constexpr std::size_t window = 4096;

  void add(v1::ReadyRow entry);
  void remove(const v1::ReadyRow& entry);

  /// The oldest entry in memory, or null.
  const v1::ReadyRow* front() const;
  v1::ReadyRow pop();

  /// Whether there is an entry to pop, or a refill to begin.
  bool has_more() const { return !refilling_ && (!entries_.empty() || spilled_); }

  /// If the window is empty and the index may hold more: where to read it from. The caller must
  /// then give `end_refill` what it read, or that same place back if it could not.
  std::optional<std::string> begin_refill();
  void end_refill(projections::page<v1::ReadyRow> read);
  bool is_refilling() const { return refilling_; }

 private:
  void spill_from(const std::string& place);

  std::map<std::string, v1::ReadyRow> entries_;
  /// Entries from this place on may be in the index alone. At first that is all of them.
  std::optional<std::string> spilled_ = "";
  bool refilling_ = false;
};

}  // namespace stet::actors
