#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/callback.hpp"
#include "stet/v1/log.pb.h"

namespace stet::events {

/// The newest format of layouts, records and events that this version reads.
inline constexpr std::uint32_t newest_format = 1;

struct placed_record {
  std::uint32_t partition = 0;
  v1::Record record;
};

/// A fixed number of partitions, each a list of records with offsets from 0.
///
/// A partition has one writer at a time. A writer first appends a claim, whose offset is its epoch,
/// and numbers its records from 1, so each lands at `epoch + sequence` or not at all.
/// Safe to use from many threads.
class event_log {
 public:
  virtual ~event_log() = default;

  virtual const v1::LogLayout& layout() const = 0;

  /// Takes the partition over, which ends every earlier epoch. Blocks, and gives the new epoch.
  virtual result<std::uint64_t> claim(std::uint32_t partition, const std::string& node) = 0;

  /// Answers on a thread of the log's own once all the records are durable, in the order of the
  /// calls. After an error they may or may not be there: claim again and read to find out.
  virtual void append(std::vector<placed_record> records, reply<void> done) = 0;

  using reader = std::function<status(std::uint64_t offset, const v1::Record&)>;

  /// Reads the durable records that count, from an offset to the end. Blocks.
  virtual status read(std::uint32_t partition, std::uint64_t from, const reader& take) = 0;

  /// Answers the appends that are under way, and refuses later ones.
  virtual void close() = 0;
};

/// The layout for a new log.
v1::LogLayout new_layout();

/// Refuses a log that this version would misread.
status check_layout(const v1::LogLayout& layout);
status check_format(std::uint32_t format, std::string_view of_what);

/// The partition of a team's stream.
std::uint32_t partition_of(const v1::LogLayout& layout, std::string_view team,
                           std::string_view stream);

}  // namespace stet::events
