#pragma once

#include <memory>

#include "events/event_log.hpp"
#include "os/files.hpp"

namespace stet::events {

/// Opens, or creates, a log in a synced RocksDB database. Appends that arrive during one sync share
/// the next. After a failed write it refuses everything until it is opened again. It refuses one
/// that has less than it once had.
result<std::unique_ptr<event_log>> open_embedded_log(const fs::path& folder);

/// Fails, as opening would, if the log is not whole. It changes nothing.
status check_embedded_log(const fs::path& folder);

error unservable_log(const fs::path& folder, std::string_view reason);

struct salvaged_log {
  v1::LogLayout layout;
  offsets ends;
};

/// Makes a new log of each partition's records up to the first that is lost. The old one stays.
result<salvaged_log> salvage_embedded_log(const fs::path& folder, const fs::path& target);

}  // namespace stet::events
