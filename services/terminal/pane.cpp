#include "services/terminal/pane.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/text.hpp"
#include "os/process_reaper.hpp"
#include "os/system.hpp"

namespace stet::terminal {
namespace {

/// tmux hands down no descriptors, so the keeper's come from the state folder. With a file of that
/// folder open, the keeper also marks all its descendants as no person's.
constexpr const char* script =
    R"(exec 3<"$1/order" 4<"$1/lifeline" 5>"$1/report" 6<"$1/minder.lock"; cd "$2" && exec "$0" "$3" terminal)";

result<os::descriptor> open_fifo(const fs::path& path, int flags) {
  STET_TRY(os::remove_tree(path));
  if (::mkfifo(path.c_str(), 0600) != 0) return os::system_error("create", path);
  return os::open(path, flags);
}

}  // namespace

result<std::unique_ptr<pane>> pane::start(const state_folder& state_dir, const fs::path& folder,
                                          const std::vector<std::string>& command,
                                          const os::environment& env,
                                          const os::process_reaper::isolation& apart) {
  std::error_code unreadable;
  if (!fs::is_directory(folder, unreadable))
    return fail(errc::failed_precondition, "its folder ", folder.native(), " is not there");
  // An earlier start has used these, and an overlay takes only new ones.
  for (const os::mount_step& step : apart.mounts) {
    if (step.work.empty()) continue;
    STET_TRY(os::remove_tree(step.work));
    STET_TRY(os::make_folders(step.work));
  }
  std::unique_ptr<pane> made(new pane(state_dir));
  const fs::path order = state_dir.folder() / "order";
  STET_TRY(os::write_file(order, os::process_reaper::describe(env, command, apart), 0600));
  made->lifeline_ = STET_TRY(open_fifo(state_dir.folder() / "lifeline", O_RDWR));
  made->report_ = STET_TRY(open_fifo(state_dir.folder() / "report", O_RDONLY | O_NONBLOCK));
  const result<fs::path> device =
      made->session_.open({"/bin/sh", "-c", script, os::own_path(), state_dir.folder(),
                           folder / ".", std::string(os::process_reaper::argument)});
  if (device && os::await_readable(made->report_.get(), 30s)) made->poll();
  STET_TRY(os::remove_tree(order));
  made->device_ = STET_TRY(result(device));
  if (made->reported_.empty())
    return fail(errc::internal, "tmux did not start its program in ", folder.native());
  return made;
}

pane::~pane() {
  stop();
  lifeline_.close();
  session_.close();
}

std::optional<pane::exit> pane::poll() {
  std::array<char, 64> buffer{};
  ssize_t count = 0;
  while ((count = ::read(report_.get(), buffer.data(), buffer.size())) > 0)
    reported_.append(buffer.data(), count);
  const auto lines = split(reported_, '\n');
  const auto wait_status = number_in<int>(lines.size() >= 2 ? lines[1] : "");
  if (!wait_status)
    return count == 0 ? std::optional(exit{false, "its terminal was closed"}) : std::nullopt;
  if (lines.size() == 4 && !lines[3].empty())
    return exit{false, cat("it could not be isolated: ", lines[3])};
  if (WIFEXITED(*wait_status))
    return exit{WEXITSTATUS(*wait_status) == 0,
                cat("its program exited with code ", WEXITSTATUS(*wait_status))};
  return exit{false, cat("its program was killed by signal ", WTERMSIG(*wait_status))};
}

void pane::stop() {
  if (reported_.empty() || poll()) return;
  // What a program in a terminal takes for the end; a shell ignores SIGTERM.
  constexpr char hang_up = SIGHUP;
  best_effort(os::write_all(lifeline_.get(), {&hang_up, 1}));
  os::await_readable(report_.get(), 15s);
}

result<os::descriptor> pane::open_device() const {
  return os::open(device_, O_RDONLY | O_NOCTTY | O_NONBLOCK);
}

bool pane::is_canonical() const {
  const result<os::descriptor> device = open_device();
  termios modes{};
  return device && ::tcgetattr(device->get(), &modes) == 0 && (modes.c_lflag & ICANON) != 0;
}

bool pane::has_unread_input() const {
  const result<os::descriptor> device = open_device();
  int count = 0;
  return device && ::ioctl(device->get(), FIONREAD, &count) == 0 && count > 0;
}

void pane::discard_input() const {
  if (const result<os::descriptor> device = open_device()) ::tcflush(device->get(), TCIFLUSH);
}

}  // namespace stet::terminal
