#include "os/latch.hpp"

#include <sys/eventfd.h>

#include <csignal>

#include "os/process.hpp"

namespace stet::os {
namespace {

latch* interrupted = nullptr;
/// Zero before the first signal, and -1 after a second.
std::atomic<int> only_signal = 0;

void catch_signal(int number, int flags) {
  struct sigaction action{};
  // Whoever started this process under nohup meant it.
  if (number == SIGHUP && ::sigaction(number, nullptr, &action) == 0 &&
      action.sa_handler == SIG_IGN)
    return;
  action.sa_handler = [](int caught) {
    only_signal = only_signal == 0 ? caught : -1;
    interrupted->trip();
  };
  action.sa_flags = SA_RESTART | flags;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

latch::latch() : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void latch::trip() {
  tripped_ = true;
  ::eventfd_write(event_.get(), 1);
}

bool latch::wait(duration patience) const { return await_readable(file(), patience) || tripped(); }

latch& interruption() {
  static latch& only = []() -> latch& {
    // It is never destroyed, since a signal may come while the process exits.
    interrupted = new latch();
    catch_signal(SIGINT, static_cast<int>(SA_RESETHAND));
    catch_signal(SIGTERM, 0);
    catch_signal(SIGHUP, 0);
    return *interrupted;
  }();
  return only;
}

bool was_only_asked_to_end() { return only_signal == SIGTERM; }

}  // namespace stet::os
