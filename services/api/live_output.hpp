#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "core/run/state.hpp"
#include "os/files.hpp"
#include "stet/v1/api.pb.h"

namespace stet::api {

/// What running attempts have printed so far. It is no part of the record, and may be lost: a
/// worker sends again from wherever this stands. Safe to use from many threads.
class live_output {
 public:
  live_output(fs::path folder, std::uint64_t most_bytes);

  /// Writes a piece at its offset, and returns how many bytes of the attempt are then held.
  result<std::uint64_t> append(const std::string& team, const v1::ProgressRequest& piece);
  result<std::string> read(const std::string& team, const v1::AttemptId& attempt,
                           std::uint64_t offset, std::size_t most) const;

  /// The attempt's latest line, or an empty one. It does not block.
  std::string last_line(const std::string& team, const v1::AttemptId& attempt) const;

  /// Drops the attempt's last line, and gives the file to remove once the log has its transcript.
  std::optional<fs::path> forget(const std::string& team, const v1::AttemptId& attempt);
  /// Removes what is old, and all of each tree of runs whose root is erased. It blocks.
  void tidy(const std::function<bool(const stream::key&)>& is_erased) const;

 private:
  fs::path file_of(const std::string& team, const v1::AttemptId& attempt) const;

  const fs::path folder_;
  const std::uint64_t most_bytes_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::string> last_lines_;
};

}  // namespace stet::api
