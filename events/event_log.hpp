#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/callback.hpp"
#include "base/limits.hpp"
#include "stet/v1/log.pb.h"

namespace stet::events {

/// The newest format of layouts, records and events that this version reads.
inline constexpr std::uint32_t newest_format = 1;

inline constexpr std::uint32_t default_partitions = 16;

struct placed_record {
  std::uint32_t partition = 0;
  v1::Record record;
};

/// An offset in each partition.
using offsets = std::vector<std::uint64_t>;

/// How many records `to` has that `from` lacks.
std::uint64_t records_between(const offsets& from, const offsets& to);

/// Reads partitions as they grow. It gives every durable record, in each partition's order, and
/// `fence::admit` says which of them count. For one thread at a time.
class log_reader {
 public:
  virtual ~log_reader() = default;

  using record_handler =
      std::function<status(std::uint32_t partition, std::uint64_t offset, v1::Record&)>;

  /// Hands over some of the records that have come, waiting up to `timeout` if there are none.
  virtual status poll(duration timeout, const record_handler& handle_record) = 0;

  /// Reads no more of this partition.
  virtual void drop(std::uint32_t partition) = 0;
};

/// A fixed number of partitions, each a list of records with offsets from 0.
///
/// A partition has one writer at a time. It first appends an epoch marker (in the log's format, a
/// "claim"), whose offset is its epoch, and numbers its records from 1. A record is acknowledged
/// only at `epoch + sequence`. Safe to use from many threads. Every call is answered within
/// seconds, if only with an error.
class event_log {
 public:
  virtual ~event_log() = default;

  virtual const v1::LogLayout& layout() const = 0;

  /// Appends an epoch marker, which ends every earlier epoch, and answers with the new one.
  virtual void begin_epoch(std::uint32_t partition, const std::string& node,
                           reply<std::uint64_t> done) = 0;

  /// Answers on a thread of the log's own once all the records are durable, in the order of the
  /// calls. After an error they may or may not count: begin a new epoch and read to find out.
  virtual void append(std::vector<placed_record> records, reply<void> done) = 0;

  /// Answers, on any thread, with ends that lie past all that any writer was told of before.
  virtual void find_ends(reply<offsets> done) = 0;

  /// Opens a reader at `first`. There is one at a time, and it must not outlive the log.
  virtual result<std::unique_ptr<log_reader>> read_from(const offsets& first) = 0;

  /// Answers the appends that are under way, and refuses later ones.
  virtual void close() = 0;
};

/// The layout for a new log.
v1::LogLayout new_layout(std::uint32_t partitions = default_partitions);

/// Refuses a log that this version would misread.
status check_layout(const v1::LogLayout& layout);
status check_format(std::uint32_t format, std::string_view description);

/// The `batch` limit counts events, and a record adds their hashes and some framing.
inline std::uint64_t largest_record(const limits& bounds) {
  return bounds.batch + bounds.batch / 8;
}

v1::Record epoch_marker(const std::string& node);

/// Decodes the record at an offset.
status parse_record(v1::Record& record, std::string_view bytes, std::uint32_t partition,
                    std::uint64_t offset);

/// What a writer is told once another has written to its partition.
error fenced_off(std::uint32_t partition);

/// The partition of a team's stream.
std::uint32_t partition_of(const v1::LogLayout& layout, std::string_view team,
                           std::string_view stream);

}  // namespace stet::events
