#pragma once

#include <mutex>
#include <string>

#include "os/files.hpp"

namespace stet::worker {

/// Keeps what a command prints in a file, up to a limit. Beyond that it keeps only the very end, so
/// that a command which prints for ever fills neither memory nor the disk.
/// One thread writes, and any may read.
class capture {
 public:
  capture(fs::path file, std::uint64_t most_bytes)
      : path_(std::move(file)), most_bytes_(most_bytes) {}

  status add(std::string_view bytes);

  /// If anything was dropped, adds a note saying so and the end.
  status finish();

  const fs::path& path() const { return path_; }
  std::uint64_t size() const;
  bool is_cut() const;
  std::string last_line() const;

 private:
  status write(std::string_view bytes);

  const fs::path path_;
  const std::uint64_t most_bytes_;
  os::descriptor file_;

  mutable std::mutex mutex_;
  std::uint64_t written_ = 0;
  std::uint64_t beyond_ = 0;
  std::string end_;
};

}  // namespace stet::worker
