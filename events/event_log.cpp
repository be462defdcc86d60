#include "events/event_log.hpp"

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::events {
namespace {

constexpr std::string_view partitioner = "fnv1a-64";

}  // namespace

std::uint64_t records_between(const offsets& from, const offsets& to) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < std::min(from.size(), to.size()); ++at)
    count += to[at] - std::min(from[at], to[at]);
  return count;
}

v1::LogLayout new_layout(std::uint32_t partitions) {
  v1::LogLayout layout;
  layout.set_format(newest_format);
  layout.set_id(os::random_hex());
  layout.set_partitions(partitions);
  layout.set_partitioner(std::string(partitioner));
  return layout;
}

status check_format(std::uint32_t format, std::string_view description) {
  if (format == 0) return fail(errc::data_loss, description, " is damaged: it states no format");
  if (format <= newest_format) return {};
  return fail(errc::unimplemented, description, " has format ", format,
              ", and this Stet reads up to ", newest_format, "; upgrade Stet");
}

status check_layout(const v1::LogLayout& layout) {
  STET_TRY(check_format(layout.format(), "the log"));
  if (layout.partitioner() != partitioner || layout.partitions() == 0) {
    return fail(errc::unimplemented, "the log is partitioned by `", layout.partitioner(),
                "`, which this Stet does not know; upgrade Stet");
  }
  return {};
}

v1::Record epoch_marker(const std::string& node) {
  v1::Record record;
  record.set_format(newest_format);
  record.set_claimant(node);
  return record;
}

status parse_record(v1::Record& record, std::string_view bytes, std::uint32_t partition,
                    std::uint64_t offset) {
  if (!record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return fail(errc::data_loss, "the log is damaged at record ", offset, " of partition ",
                partition, "; restore it from a backup");
  }
  return check_format(record.format(), "a record of the log");
}

error fenced_off(std::uint32_t partition) {
  return fail(errc::unavailable, "another node has written to partition ", partition,
              "; try again");
}

std::uint32_t partition_of(const v1::LogLayout& layout, std::string_view team,
                           std::string_view stream) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::string_view part : {team, std::string_view("/"), stream}) {
    for (const char byte : part) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  // The low bits of FNV see only the low bits of each byte.
  return (hash ^ (hash >> 32U)) % layout.partitions();
}

}  // namespace stet::events
