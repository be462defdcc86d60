#pragma once

#include <memory>

#include "events/event_log.hpp"
#include "os/files.hpp"

namespace stet::events {

/// Opens, or creates, a log in a synced RocksDB database. Appends that arrive during one sync share
/// the next. After a failed write it refuses everything until it is opened again.
result<std::unique_ptr<event_log>> open_embedded_log(const fs::path& folder);

}  // namespace stet::events
