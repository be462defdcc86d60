#include "os/change_watch.hpp"

#include <sys/inotify.h>

#include <atomic>

#include "os/process.hpp"

namespace stet::os {
namespace {

constexpr int most_watches = 16;
constexpr int most_watched_folders = 2000;

std::atomic<int>& live_watches() {
  static std::atomic<int> count;
  return count;
}

}  // namespace

change_watch::change_watch() {
  if (++live_watches() <= most_watches) events_ = descriptor(::inotify_init1(IN_CLOEXEC));
}

change_watch::~change_watch() { --live_watches(); }

std::unique_ptr<change_watch> change_watch::start(const fs::path& root) {
  std::unique_ptr<change_watch> made(new change_watch());
  int folders = 0;
  const auto add = [&](const fs::path& folder) {
    constexpr std::uint32_t changes = IN_ALL_EVENTS & ~(IN_ACCESS | IN_OPEN | IN_CLOSE_NOWRITE);
    return ++folders <= most_watched_folders &&
           ::inotify_add_watch(made->events_.get(), folder.c_str(), changes | IN_ONESHOT) >= 0;
  };
  if (!add(root)) return nullptr;
  std::error_code problem;
  for (fs::recursive_directory_iterator next(root, problem), end; !problem && next != end;
       next.increment(problem)) {
    if (!next->is_symlink(problem) && next->is_directory(problem) && !add(next->path()))
      return nullptr;
  }
  return problem ? nullptr : std::move(made);
}

bool change_watch::has_seen_change() const { return await_readable(events_.get(), {}); }

}  // namespace stet::os
