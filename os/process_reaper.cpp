#include "os/process_reaper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ranges>
#include <thread>

#include "base/text.hpp"
#include "os/file_trace.hpp"
#include "os/socket.hpp"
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

struct command_order {
  std::vector<std::string> settings;
  std::vector<std::string> arguments;
  isolation apart;
};

/// An order is a series of lists. Each is its length and its words, all ending in a NUL.
void add_list(std::string& described, const std::vector<std::string>& words) {
  described += cat(words.size(), '\0');
  for (const std::string& each : words) described += each + '\0';
}

std::optional<command_order> read_order(std::string_view described) {
  const std::vector<std::string_view> words = split(described, '\0');
  std::vector<std::vector<std::string>> lists;
  for (auto next = words.begin(); next + 1 != words.end();) {
    const std::ptrdiff_t length = number_in<int>(*next++).value_or(-1);
    if (length < 0 || length >= words.end() - next) return std::nullopt;
    lists.emplace_back(next, next + length);
    next += length;
  }
  constexpr std::size_t before_mounts = 5;
  if (lists.size() < before_mounts) return std::nullopt;
  command_order read{
      lists[0],
      lists[1],
      {.ports = {lists[2].at(0), lists[2].at(1) == "1"},
       .files = {{lists[3].begin(), lists[3].end()}, {lists[4].begin(), lists[4].end()}},
       .trace = lists[2].at(2)}};
  for (const std::vector<std::string>& step : std::views::drop(lists, before_mounts)) {
    read.apart.mounts.push_back({static_cast<mount_step::kind>(step.at(0).at(0)),
                                 step.at(1),
                                 {step.begin() + 5, step.end()},
                                 step.at(2),
                                 step.at(3),
                                 step.at(4)});
  }
  return read;
}

/// In the forked child. Tells the reaper why that failed, or gives it the descriptor of its held
/// calls.
void isolate(const isolation& apart, int reaper) {
  const auto enter = [&]() -> status {
    if (!apart.mounts.empty()) {
      const fs::path folder = STET_TRY(full_path("."));
      STET_TRY(enter_mounts(apart.mounts));
      if (::chdir(folder.c_str()) != 0) return system_error("enter", folder);
    }
    return apart.files.empty() ? status() : landlock::restrict_to(apart.files);
  };
  if (const status entered = enter(); !entered) {
    best_effort(send_with_descriptors(reaper, entered.failure().message));
    ::_exit(1);
  }
  std::vector<int> numbers = port_guard::calls_for(apart.ports);
  if (!apart.trace.empty()) std::ranges::copy(file_trace::calls(), std::back_inserter(numbers));
  // Under another Stet's task this fails, and that one's rules hold.
  const result<descriptor> calls = numbers.empty() ? descriptor() : held_calls::hold(numbers);
  if (calls && *calls && !send_with_descriptors(reaper, "", {calls->get()})) ::_exit(1);
}

/// In the forked child. It exits as a shell would if the program cannot be run.
[[noreturn]] void exec_command(command_order& given, bool in_terminal, int tether) {
  if (given.arguments.empty()) ::_exit(0);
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
  for (std::string& each : given.settings) ::putenv(each.data());
  std::vector<char*> arguments;
  arguments.reserve(given.arguments.size() + 1);
  for (std::string& each : given.arguments) arguments.push_back(each.data());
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
  void await_end(held_calls& calls, port_guard& ports, file_trace* trace) {
    const auto decide = [&](const seccomp_notif& call) {
      const int refusal = ports.decide(call);
      return refusal == 0 && trace != nullptr ? trace->note(call) : refusal;
    };
    time_us kill_at = 0;
    while (reap() && !wait_status_ && !ports.has_strayed() &&
           (kill_at == 0 || uptime() < kill_at)) {
      std::array<pollfd, 3> watched = {{{.fd = signals_.get(), .events = POLLIN},
                                        {.fd = lifeline, .events = POLLIN},
                                        {.fd = calls.file(), .events = POLLIN}}};
      ::poll(watched.data(), watched.size(), kill_at != 0 ? 20 : ports.has_claims() ? 500 : -1);
      if (watched[2].revents != 0) calls.answer(decide);
      ports.release_unused();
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

std::string describe(const environment& env, const std::vector<std::string>& arguments,
                     const isolation& apart) {
  std::vector<std::string> settings;
  for (const auto& [variable, content] : env) settings.push_back(cat(variable, "=", content));
  std::string described;
  add_list(described, settings);
  add_list(described, arguments);
  add_list(described, {apart.ports.group, apart.ports.keeps_to_group ? "1" : "0", apart.trace});
  for (const std::vector<fs::path>& paths : {apart.files.readable, apart.files.writable})
    add_list(described, {paths.begin(), paths.end()});
  for (const mount_step& step : apart.mounts) {
    std::vector<std::string> words = {
        {static_cast<char>(step.type)}, step.target, step.upper, step.work, step.fallback};
    words.insert(words.end(), step.sources.begin(), step.sources.end());
    add_list(described, words);
  }
  return described;
}

std::optional<isolation> isolation_in(std::string_view described) {
  std::optional<command_order> read = read_order(described);
  return read ? std::optional(std::move(read->apart)) : std::nullopt;
}

int run(bool in_terminal) {
  set_process_name(name);
  const result<std::string> described = read_at(order, 0, SIZE_MAX);
  std::optional<command_order> given = described ? read_order(*described) : std::nullopt;
  if (!given) return 2;
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGTTOU})
    sigaddset(&signals, number);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  const result<pipe_ends> tether = make_pipe();
  result<pipe_ends> news = make_socket_pair();
  const pid_t child = tether && news ? ::fork() : -1;
  if (child < 0) return 1;
  if (child == 0) {
    isolate(given->apart, news->write.get());
    exec_command(*given, in_terminal, tether->read.get());
  }
  best_effort(write_all(report, cat(child, "\n")));
  news->write.close();
  auto [failure, sent] = receive_with_descriptors(news->read.get());
  const bool is_traced = !sent.empty() && !given->apart.trace.empty();
  held_calls calls(sent.empty() ? descriptor() : std::move(sent.front()));
  port_guard ports(given->apart.ports);
  file_trace trace;
  child_watch watch(child, signals, in_terminal);
  watch.await_end(calls, ports, is_traced ? &trace : nullptr);
  watch.kill_all();
  if (is_traced) best_effort(trace.save(given->apart.trace));
  // One that has strayed counts as killed, even if it was quick enough to end by itself.
  std::string ending = cat(ports.has_strayed() ? SIGKILL : watch.wait_status());
  if (ports.refused_port() != 0 || !failure.empty())
    ending += cat("\n", ports.refused_port(), "\n", plain_line(failure));
  best_effort(write_all(report, ending));
  if (in_terminal) best_effort(read_to_end(lifeline));
  return 0;
}

}  // namespace stet::os::process_reaper
