#include "storage/upload_notes.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::storage {
namespace {

bool is_old(const fs::path& file) { return os::is_older(file, std::chrono::days(1)); }

}  // namespace

void upload_notes::add(const std::string& team, const std::vector<std::string>& digests) const {
  if (folder_.empty() || digests.empty()) return;
  const fs::path today = folder_ / team / format_time(os::now()).substr(0, 10);
  if (!os::exists(today)) best_effort(os::make_folders(today.parent_path()));
  if (const auto file = os::open(today, O_WRONLY | O_CREAT | O_APPEND, 0600))
    best_effort(os::write_all(file->get(), join(digests, "\n") + "\n"));
}

std::vector<fs::path> upload_notes::files_of(const std::string& team) const {
  std::vector<fs::path> files;
  if (const auto names = os::list_folder(folder_ / team); names && !folder_.empty()) {
    for (const std::string& name : *names) files.push_back(folder_ / team / name);
  }
  return files;
}

bool upload_notes::has_old(const std::string& team) const {
  return std::ranges::any_of(files_of(team), is_old);
}

result<upload_notes::old_notes> upload_notes::read_old(const std::string& team) const {
  old_notes found;
  // The oldest come first.
  for (const fs::path& file : files_of(team)) {
    const bool is_due = is_old(file);
    if (is_due) found.files.push_back(file);
    if (found.files.empty()) continue;
    const std::string text = STET_TRY(os::read_file(file));
    for (const std::string_view line : split(text, '\n')) {
      if (is_due && is_digest(line) && line != empty_digest) found.digests.emplace(line);
      if (!is_due) found.digests.erase(std::string(line));
    }
  }
  return found;
}

}  // namespace stet::storage
