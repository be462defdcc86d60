#include "services/api/live_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace stet::api {
namespace {

constexpr std::size_t most_attempts = 100'000;

std::string name_of(const std::string& team, const v1::AttemptId& id) {
  return cat(team, "/", id.run(), "/", id.task(), "/", id.visit(), "/", id.attempt());
}

}  // namespace

live_output::live_output(fs::path folder, std::uint64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {}

fs::path live_output::file_of(const std::string& team, const v1::AttemptId& attempt) const {
  return folder_ / cat(team, " ", run::root_of(attempt.run())) /
         hex(sha256(name_of(team, attempt)));
}

void live_output::tidy(const std::function<bool(const stream::key&)>& is_erased) const {
  const auto trees = os::list_folder(folder_);
  if (!trees) return;
  for (const std::string& name : *trees) {
    // What an attempt printed before its worker died is nowhere else, so it stays a while.
    os::remove_older(folder_ / name, std::chrono::days(7));
    if (::rmdir((folder_ / name).c_str()) == 0) continue;
    const std::size_t gap = name.find(' ');
    if (gap == std::string::npos || is_erased({name.substr(0, gap), name.substr(gap + 1)}))
      best_effort(os::remove_tree(folder_ / name));
  }
}

result<std::uint64_t> live_output::append(const std::string& team,
                                          const v1::ProgressRequest& piece) {
  const std::string name = name_of(team, piece.attempt());
  {
    const std::lock_guard lock(mutex_);
    if (last_lines_.size() >= most_attempts) last_lines_.clear();
    last_lines_[name] = plain_line(clip(piece.last_line(), 300));
  }
  if (piece.offset() > most_bytes_) return over_limit("the output", "output", most_bytes_);
  const fs::path path = file_of(team, piece.attempt());
  STET_TRY(os::make_folders(path.parent_path()));
  const os::descriptor file = STET_TRY(os::open(path, O_WRONLY | O_CREAT, 0600));
  if (piece.offset() <= os::size_of(file.get())) {
    ::lseek(file.get(), static_cast<off_t>(piece.offset()), SEEK_SET);
    STET_TRY(os::write_all(file.get(), piece.data(), folder_));
  }
  return os::size_of(file.get());
}

result<std::string> live_output::read(const std::string& team, const v1::AttemptId& attempt,
                                      std::uint64_t offset, std::size_t most) const {
  const result<os::descriptor> file = os::open(file_of(team, attempt), O_RDONLY);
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
  return last_lines_.erase(name) > 0 ? std::optional(file_of(team, attempt)) : std::nullopt;
}

}  // namespace stet::api
