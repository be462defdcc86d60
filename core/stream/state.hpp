#pragma once

#include <string>
#include <vector>

#include "core/stream/key.hpp"
#include "core/stream/rows.hpp"
#include "stet/v1/state.pb.h"

namespace stet::stream {

/// What every aggregate's state has. A state's size never follows its history's: what grows with
/// that goes into index entries.
struct state {
  shared_row<v1::HeadRow> head;
  /// Letters to other streams, until each is known to have arrived.
  table<v1::Letter> outbox;

  bool exists() const { return head->sequence() > 0; }

  /// Calls `visit(letter, member)` for each part. The projections store it under that letter.
  static void each_part(auto visit) {
    visit('h', &state::head);
    visit('l', &state::outbox);
  }
};

/// The indexes that events add to. The rules can read back only the first.
enum class index : std::uint8_t {
  /// The stream's own facts, each read by its key.
  lookups,
  /// By an idea's id: the stream's latest word on it, or nothing once it has gone to another.
  ideas,
  /// Mail, by its thread, a NUL, and its place there.
  threads,
  /// A SpendRow to add to the team's, by the day, the workflow and the model, with NULs between.
  spending,
  /// The artifacts that the stream names, by the kind of reference and the digest.
  references,
  /// With no key: the event that erased the run.
  erasures,
};

struct index_entry {
  std::string key;
  std::string content;
  stream::index index = index::lookups;
};

using index_entries = std::vector<index_entry>;

/// Digits that sort as their numbers do. A letter's name starts with those of its event.
inline std::string sortable(std::uint64_t number, std::size_t digits = 12) {
  const std::string text = std::to_string(number);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

}  // namespace stet::stream
