#pragma once

#include <optional>

#include "events/event_log.hpp"
#include "os/files.hpp"

namespace stet::events {

/// How far an embedded log has come. It lies beside the log's folder, so that a log which has lost
/// its end, or been swapped for an older copy, can be told from one that never had more.
///
/// It is written after the log's sync and before any answer, and is not synced itself. So it never
/// says too much, and says too little only after a power cut.
struct high_watermark {
  std::string log_id;
  offsets ends;

  static fs::path path_for(const fs::path& log) { return log.native() + ".end"; }

  /// The mark of the log in the folder `log`; nothing if it is missing or damaged.
  static std::optional<high_watermark> read(const fs::path& log);

  /// Overwrites the previous mark in `file`, in place.
  status write(const os::descriptor& file) const;
};

}  // namespace stet::events
