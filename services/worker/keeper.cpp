#include "services/worker/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "base/text.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "services/protocol/home.hpp"

namespace stet::worker::keeper {
namespace {

using namespace std::chrono_literals;

constexpr duration grace = 2s;

/// In the forked child. It exits as a shell would if the program cannot be run.
[[noreturn]] void become(std::string& described) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::closefrom(STDERR_FILENO + 1);
  ::clearenv();
  char* next = described.data();
  for (; *next != '\0'; next += std::strlen(next) + 1) ::putenv(next);
  std::vector<char*> arguments;
  for (++next; next < described.data() + described.size(); next += std::strlen(next) + 1) {
    arguments.push_back(next);
  }
  arguments.push_back(nullptr);
  ::execvp(arguments.front(), arguments.data());
  const int problem = errno;
  const error why = os::system_error("start", arguments.front(), problem);
  best_effort(os::write_all(STDERR_FILENO, cat("stet: ", why.message, "\n")));
  ::_exit(problem == ENOENT ? 127 : 126);
}

class watch {
 public:
  watch(pid_t child, const sigset_t& signals)
      : child_(child), signals_(::signalfd(-1, &signals, SFD_NONBLOCK)) {}

  /// Returns when the command has ended, or is to be killed.
  void await_end() {
    time_us kill_at = 0;
    while (reap() && !wait_status_ && (kill_at == 0 || os::now() < kill_at)) {
      std::array<pollfd, 2> watched = {
          {{.fd = signals_.get(), .events = POLLIN}, {.fd = lifeline, .events = POLLIN}}};
      ::poll(watched.data(), watched.size(), kill_at == 0 ? -1 : 20);
      signalfd_siginfo caught{};
      if (::read(signals_.get(), &caught, sizeof caught) > 0 && caught.ssi_signo != SIGCHLD) return;
      if (watched[1].revents == 0) continue;
      char byte = 0;
      if (::read(lifeline, &byte, 1) <= 0) return;
      ::kill(-child_, byte);
      kill_at = later(os::now(), grace);
    }
  }

  /// Each round's victims leave their children to the keeper, for the next round.
  void kill_all() {
    const time_us give_up = later(os::now(), 10s);
    while (reap() && os::now() < give_up) {
      for (const pid_t orphan : os::own_children()) {
        ::kill(-orphan, SIGKILL);
        ::kill(orphan, SIGKILL);
      }
      std::this_thread::sleep_for(1ms);
    }
  }

  int wait_status() const { return wait_status_.value_or(SIGKILL); }

 private:
  /// Gives whether any child is left.
  bool reap() {
    while (true) {
      int how = 0;
      const pid_t ended = ::waitpid(-1, &how, WNOHANG);
      if (ended <= 0) return ended == 0;
      if (ended == child_) wait_status_ = how;
    }
  }

  pid_t child_;
  os::descriptor signals_;
  std::optional<int> wait_status_;
};

}  // namespace

int run() {
  os::set_process_name(keeper_name);
  result<std::string> described = os::read_at(order, 0, SIZE_MAX);
  if (!described || described->empty()) return 2;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) sigaddset(&signals, number);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t child = ::fork();
  if (child == 0) become(*described);
  if (child < 0) return 1;
  best_effort(os::write_all(report, cat(child, "\n")));
  watch over(child, signals);
  over.await_end();
  over.kill_all();
  best_effort(os::write_all(report, cat(over.wait_status())));
  return 0;
}

}  // namespace stet::worker::keeper
