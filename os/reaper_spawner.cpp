#include "os/reaper_spawner.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <mutex>

#include "os/process_reaper.hpp"
#include "os/socket.hpp"

namespace stet::os::reaper_spawner {
namespace {

/// The helper has no other use for its standard input.
constexpr int requests = STDIN_FILENO;

/// The last descriptor is the folder. The others' numbers ascend, and none is below its place.
[[noreturn]] void become_reaper(const std::vector<descriptor>& given) {
  std::signal(SIGCHLD, SIG_DFL);
  ::setsid();
  if (::fchdir(given.back().get()) != 0) ::_exit(1);
  const int count = static_cast<int>(given.size()) - 1;
  for (int number = 0; number < count; ++number) ::dup2(given[number].get(), number);
  ::closefrom(count);
  const int code = process_reaper::run(false);
  // The lock must be free by the time that the report ends.
  ::close(process_reaper::lock);
  ::_exit(code);
}

}  // namespace

status start(const fs::path& folder, std::vector<int> descriptors) {
  static std::mutex mutex;
  static descriptor socket;
  static pid_t helper = 0;
  const descriptor nothing = STET_TRY(open("/dev/null", O_RDWR));
  const descriptor place = STET_TRY(open(folder.empty() ? "." : folder, O_PATH | O_DIRECTORY));
  std::ranges::replace(descriptors, -1, nothing.get());
  descriptors.push_back(place.get());

  const std::lock_guard lock(mutex);
  if (socket && send_with_descriptors(socket.get(), "", descriptors)) return {};
  socket.close();
  if (helper != 0) wait_for(std::exchange(helper, 0));
  pipe_ends ends = STET_TRY(make_socket_pair());
  launch program = own_program({std::string(argument)});
  program.folder = "/";
  program.descriptors[requests] = ends.read.get();
  helper = STET_TRY(spawn(program));
  socket = std::move(ends.write);
  return send_with_descriptors(socket.get(), "", descriptors);
}

int run() {
  set_process_name("stet-spawner");
  // The kernel then reaps the reapers.
  std::signal(SIGCHLD, SIG_IGN);
  while (true) {
    const std::vector<descriptor> given = receive_with_descriptors(requests).second;
    if (given.empty()) return 0;
    if (::fork() == 0) become_reaper(given);
  }
}

}  // namespace stet::os::reaper_spawner
