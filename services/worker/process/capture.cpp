#include "services/worker/process/capture.hpp"

#include <fcntl.h>

#include "base/text.hpp"

namespace stet::worker {
namespace {

constexpr std::size_t end_bytes = 32 * kib;

}  // namespace

status capture::write(std::string_view bytes) {
  if (bytes.empty()) return {};
  if (!file_) file_ = STET_TRY(os::open(path_, O_WRONLY | O_CREAT | O_TRUNC, 0600));
  STET_TRY(os::write_all(file_.get(), bytes, path_));
  written_ += bytes.size();
  return {};
}

status capture::add(std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  const std::string_view kept = bytes.substr(0, most_bytes_ - written_);
  beyond_ += bytes.size() - kept.size();
  end_ += bytes;
  if (end_.size() > 2 * end_bytes) end_.erase(0, end_.size() - end_bytes);
  return write(kept);
}

status capture::finish() {
  const std::lock_guard lock(mutex_);
  if (beyond_ == 0) return {};
  const std::size_t kept = std::min({beyond_, end_.size(), end_bytes});
  if (kept < beyond_) {
    STET_TRY(write(cat("\n[stet: ", beyond_ - kept, " bytes dropped at the `output` limit of ",
                       format_size(most_bytes_), "]\n")));
  }
  beyond_ -= kept;
  return write(std::string_view(end_).substr(end_.size() - kept));
}

std::uint64_t capture::size() const {
  const std::lock_guard lock(mutex_);
  return written_;
}

bool capture::is_cut() const {
  const std::lock_guard lock(mutex_);
  return beyond_ > 0;
}

std::string capture::last_line() const {
  const std::lock_guard lock(mutex_);
  return clip(last_lines(end_, 1, 2 * kib), 200);
}

}  // namespace stet::worker
