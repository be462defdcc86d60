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

  /// Nothing if there is none, or it is damaged.
  static std::optional<high_watermark> read(const fs::path& log);

  /// Over the last, in place.
  status write(const os::descriptor& file) const;
};

}  // namespace stet::events
