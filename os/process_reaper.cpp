#include "os/process_reaper.hpp"

#include <fcntl.h>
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
#include "os/system.hpp"

namespace stet::os::process_reaper {
namespace {

constexpr duration grace = 2s;

/// Has the kernel kill this process group when the pipe's other end closes, which it does if the
/// reaper is killed. The command inherits the pipe, out of the way of the descriptors that it uses.
void die_with_reaper(int pipe) {
  constexpr int tether_descriptor = 63;
  ::dup2(pipe, tether_descriptor);
  ::fcntl(tether_descriptor, F_SETOWN, -::getpid());
  ::fcntl(tether_descriptor, F_SETSIG, SIGKILL);
  ::fcntl(tether_descriptor, F_SETFL, O_ASYNC);
  ::close_range(STDERR_FILENO + 1, tether_descriptor - 1, 0);
  ::closefrom(tether_descriptor + 1);
}

/// In the forked child. It exits as a shell would if the program cannot be run.
[[noreturn]] void exec_command(std::string& described, bool in_terminal, int tether) {
  if (in_terminal) {
    ::setpgid(0, 0);
    ::tcsetpgrp(STDIN_FILENO, ::getpid());
  } else {
    ::setsid();
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  die_with_reaper(tether);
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
  const error why = system_error("start", arguments.front(), problem);
  best_effort(write_all(STDERR_FILENO, cat("stet: ", why.message, "\n")));
  ::_exit(problem == ENOENT ? 127 : 126);
}

class child_watch {
 public:
  child_watch(pid_t child, const sigset_t& signals, bool in_terminal)
      : child_(child),
        in_terminal_(in_terminal),
        signals_(::signalfd(-1, &signals, SFD_NONBLOCK)) {}

  /// Returns when the command has ended, or is to be killed.
  void await_end() {
    time_us kill_at = 0;
    while (reap() && !wait_status_ && (kill_at == 0 || uptime() < kill_at)) {
      std::array<pollfd, 2> watched = {
          {{.fd = signals_.get(), .events = POLLIN}, {.fd = lifeline, .events = POLLIN}}};
      ::poll(watched.data(), watched.size(), kill_at == 0 ? -1 : 20);
      signalfd_siginfo caught{};
      if (::read(signals_.get(), &caught, sizeof caught) > 0 && caught.ssi_signo != SIGCHLD) return;
      if (watched[1].revents == 0) continue;
      char byte = 0;
      if (::read(lifeline, &byte, 1) <= 0) return;
      ::kill(-child_, byte);
      kill_at = later(uptime(), grace);
    }
  }

  /// Each round's victims leave their children to the reaper, for the next round.
  void kill_all() {
    const time_us give_up = later(uptime(), 10s);
    while (reap() && uptime() < give_up) {
      for (const pid_t orphan : own_children()) {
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
      const pid_t ended = ::waitpid(-1, &how, WNOHANG | (in_terminal_ ? WUNTRACED : 0));
      if (ended <= 0) return ended == 0;
      // After Ctrl-Z there would be no shell to bring it back.
      if (WIFSTOPPED(how)) ::kill(-child_, SIGCONT);
      if (ended == child_ && !WIFSTOPPED(how)) wait_status_ = how;
    }
  }

  pid_t child_;
  bool in_terminal_;
  descriptor signals_;
  std::optional<int> wait_status_;
};

}  // namespace

std::string describe(const environment& env, const std::vector<std::string>& arguments) {
  std::string described;
  for (const auto& [variable, content] : env) described += cat(variable, "=", content, '\0');
  described += '\0';
  for (const std::string& each : arguments) described += each + '\0';
  return described;
}

int run(bool in_terminal) {
  set_process_name(name);
  result<std::string> described = read_at(order, 0, SIZE_MAX);
  if (!described || described->empty()) return 2;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGTTOU})
    sigaddset(&signals, number);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  const result<pipe_ends> tether = make_pipe();
  const pid_t child = tether ? ::fork() : -1;
  if (child == 0) exec_command(*described, in_terminal, tether->read.get());
  if (child < 0) return 1;
  best_effort(write_all(report, cat(child, "\n")));
  child_watch watch(child, signals, in_terminal);
  watch.await_end();
  watch.kill_all();
  best_effort(write_all(report, cat(watch.wait_status())));
  if (in_terminal) best_effort(read_to_end(lifeline));
  return 0;
}

}  // namespace stet::os::process_reaper
