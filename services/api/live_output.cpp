#include "services/api/live_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace stet::api {
namespace {

constexpr std::size_t most_attempts = 100'000;

std::string name_of(const std::string& team, const v1::AttemptId& id) {
  return cat(team, "/", id.run(), "/", id.task(), "/", id.visit(), "/", id.attempt());
}

}  // namespace

live_output::live_output(fs::path folder, std::uint64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {
  // What an attempt printed before its worker died is nowhere else, so it stays a while.
  os::remove_older(folder_, std::chrono::days(7));
}

fs::path live_output::file_of(const std::string& name) const { return folder_ / hex(sha256(name)); }

result<std::uint64_t> live_output::append(const std::string& team,
                                          const v1::ProgressRequest& piece) {
  const std::string name = name_of(team, piece.attempt());
  {
    const std::lock_guard lock(mutex_);
    if (last_lines_.size() >= most_attempts) last_lines_.clear();
    last_lines_[name] = plain_line(clip(piece.last_line(), 300));
  }
  if (piece.offset() > most_bytes_) return over_limit("the output", "output", most_bytes_);
  STET_TRY(os::make_folders(folder_));
  const os::descriptor file = STET_TRY(os::open(file_of(name), O_WRONLY | O_CREAT, 0600));
  if (piece.offset() <= os::size_of(file.get())) {
    ::lseek(file.get(), static_cast<off_t>(piece.offset()), SEEK_SET);
    STET_TRY(os::write_all(file.get(), piece.data(), folder_));
  }
  return os::size_of(file.get());
}

result<std::string> live_output::read(const std::string& team, const v1::AttemptId& attempt,
                                      std::uint64_t offset, std::size_t most) const {
  const result<os::descriptor> file = os::open(file_of(name_of(team, attempt)), O_RDONLY);
  return file ? os::read_at(file->get(), offset, most) : std::string();
}

std::string live_output::last_line(const std::string& team, const v1::AttemptId& attempt) const {
  const std::lock_guard lock(mutex_);
  const auto found = last_lines_.find(name_of(team, attempt));
  return found == last_lines_.end() ? "" : found->second;
}

std::optional<fs::path> live_output::forget(const std::string& team, const v1::AttemptId& attempt) {
  const std::string name = name_of(team, attempt);
  const std::lock_guard lock(mutex_);
  return last_lines_.erase(name) > 0 ? std::optional(file_of(name)) : std::nullopt;
}

}  // namespace stet::api
