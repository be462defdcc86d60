#include "services/worker/process/command.hpp"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "os/reaper_spawner.hpp"
#include "os/system.hpp"

namespace stet::worker {
namespace {

exit_report killed_by(int signal) {
  const char* name = ::sigabbrev_np(signal);
  return {v1::ENDING_SIGNALLED, 128 + signal,
          cat("it was killed by ", name != nullptr ? cat("SIG", name) : "a signal")};
}

/// Starts a command's keeper, and holds the worker's ends of the pipes to it.
class process_watcher {
 public:
  process_watcher(const command& command, capture& transcript, capture* output)
      : command_(command),
        transcript_(transcript),
        output_{command.masked, output, os::descriptor()},
        errors_{command.masked, nullptr, os::descriptor()} {}

  result<exit_report> run(const os::latch& stop) && {
    STET_TRY(start());
    while (report_) {
      std::array<pollfd, 4> watched = {{{.fd = output_.pipe.get(), .events = POLLIN},
                                        {.fd = errors_.pipe.get(), .events = POLLIN},
                                        {.fd = report_.get(), .events = POLLIN},
                                        {.fd = stopped_by_ ? -1 : stop.file(), .events = POLLIN}}};
      const time_us left_ms = stopped_by_ ? 1000 : (command_.deadline - os::uptime()) / 1000 + 1;
      ::poll(watched.data(), watched.size(),
             static_cast<int>(std::clamp<time_us>(left_ms, 0, 1000)));
      if (watched[0].revents != 0) copy(output_);
      if (watched[1].revents != 0) copy(errors_);
      if (watched[2].revents != 0) reported_ += take(report_);
      if (stop.tripped()) ask_to_stop(v1::ENDING_INTERRUPTED);
      if (os::uptime() >= command_.deadline) ask_to_stop(v1::ENDING_TIMED_OUT);
      if (!captured_) ask_to_stop(v1::ENDING_LOST);
    }
    exit_report ended = conclude();
    drain(output_);
    if (!line_.empty() && captured_) captured_ = transcript_.add(render("\n"));
    drain(errors_);
    STET_TRY(status(captured_));
    return ended;
  }

 private:
  /// Each has a mask of its own, since the other may cut in on it in the middle of a secret.
  struct stream {
    mask masked;
    capture* also;
    os::descriptor pipe;
  };

  status start() {
    const os::descriptor input = STET_TRY(os::memory_file(command_.input));
    const os::descriptor order = STET_TRY(os::memory_file(
        os::process_reaper::describe(command_.env, command_.arguments, command_.apart)));
    os::pipe_ends output = STET_TRY(os::make_pipe());
    os::pipe_ends errors = STET_TRY(os::make_pipe());
    os::pipe_ends lifeline = STET_TRY(os::make_pipe());
    os::pipe_ends report = STET_TRY(os::make_pipe());
    output_.pipe = std::move(output.read);
    errors_.pipe = std::move(errors.read);
    lifeline_ = std::move(lifeline.write);
    report_ = std::move(report.read);
    return os::reaper_spawner::start(
        command_.folder, {input.get(), output.write.get(), errors.write.get(), order.get(),
                          lifeline.read.get(), report.write.get(), command_.lock});
  }

  std::string_view take(os::descriptor& pipe) {
    const ssize_t count = ::read(pipe.get(), buffer_.data(), buffer_.size());
    if (count == 0 || (count < 0 && errno != EINTR)) pipe.close();
    return {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

  void copy(stream& source) { keep(source.masked.feed(take(source.pipe)), source.also); }

  void keep(std::string_view bytes, capture* also) {
    if (captured_)
      captured_ = also != nullptr && command_.render ? transcript_.add(render(bytes))
                                                     : transcript_.add(bytes);
    if (captured_ && also != nullptr) captured_ = also->add(bytes);
  }

  std::string render(std::string_view bytes) {
    constexpr std::size_t longest_line = 64 * mib;
    std::string rendered;
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;
         bytes.remove_prefix(end + 1))
      rendered += command_.render(std::exchange(line_, "").append(bytes.substr(0, end)));
    if (line_.size() < longest_line) line_ += bytes;
    return rendered;
  }

  /// Takes what is left in a pipe. It does not wait for the end, which a stray could put off.
  void drain(stream& source) {
    for (int reads = 0; source.pipe && reads < 64 && os::await_readable(source.pipe.get(), {});
         ++reads)
      copy(source);
    keep(source.masked.finish(), source.also);
  }

  void ask_to_stop(v1::Ending ending) {
    // A command that has ended by itself keeps its result.
    if (stopped_by_ || !report_) return;
    stopped_by_ = ending;
    best_effort(os::write_all(lifeline_.get(), {&command_.stop_signal, 1}));
  }

  /// With the keeper dead, its descendants can be told only by their group, or by a STET_FILES
  /// that no other attempt has.
  void kill_strays(pid_t leader) const {
    ::kill(-leader, SIGKILL);
    os::kill_all_with("STET_FILES", command_.env.at("STET_FILES"));
  }

  exit_report conclude() const {
    const auto lines = split(reported_, '\n');
    const auto wait_status = number_in<int>(lines.size() >= 2 ? lines[1] : "");
    if (const auto leader = number_in<pid_t>(lines[0]); leader && !wait_status)
      kill_strays(*leader);
    if (stopped_by_) return {.ending = *stopped_by_};
    if (!wait_status) return {v1::ENDING_LOST, 0, "its keeper process died"};
    if (lines.size() == 4 && !lines[3].empty())
      return {v1::ENDING_LOST, 0, cat("it could not be isolated: ", lines[3])};
    exit_report ended = WIFEXITED(*wait_status) ? exit_report{.code = WEXITSTATUS(*wait_status)}
                                                : killed_by(WTERMSIG(*wait_status));
    if (lines.size() == 4) ended.refused_port = number_in<int>(lines[2]).value_or(0);
    return ended;
  }

  const command& command_;
  capture& transcript_;
  stream output_;
  stream errors_;
  os::descriptor lifeline_;
  os::descriptor report_;
  std::array<char, 64 * kib> buffer_{};
  std::string reported_;
  std::string line_;
  std::optional<v1::Ending> stopped_by_;
  status captured_;
};

/// Its failure says nothing of the work. The next attempt does best to start when the port is free.
exit_report hand_back(int port, const command& command, const os::latch& stop) {
  const time_us give_up = (os::uptime() + command.deadline) / 2;
  // Two checks that each had a port of the other's must not start together again.
  const auto pause = std::chrono::milliseconds(50 + static_cast<int>(os::random_hex(1).front()));
  while (!stop.wait(pause) && os::port_guard::is_claimed(port) && os::uptime() < give_up) continue;
  return {v1::ENDING_INTERRUPTED, 0, cat("another task had a server on port ", port)};
}

}  // namespace

result<exit_report> run_command(const command& command, const os::latch& stop, capture& transcript,
                                capture* output) {
  if (stop.tripped()) return exit_report{.ending = v1::ENDING_INTERRUPTED};
  const exit_report ended = STET_TRY(process_watcher(command, transcript, output).run(stop));
  if (ended.refused_port != 0 && ended.code != 0 && command.apart.ports.keeps_to_group)
    return hand_back(ended.refused_port, command, stop);
  const int signal = ended.code - 128;
  return command.exits_for_signals && signal > 0 && signal <= SIGSYS ? killed_by(signal) : ended;
}

}  // namespace stet::worker
