#include <unistd.h>

#include "base/text.hpp"
#include "services/cli/command_table.hpp"
#include "services/cli/output/printing.hpp"
#include "services/cli/remote/session.hpp"
#include "services/cli/output/terminal.hpp"
#include "services/console/gate.hpp"

namespace stet::cli {
namespace {

using namespace std::chrono_literals;

void open_in_browser(const std::string& link) {
  if (!is_terminal(STDOUT_FILENO) || (!os::env("DISPLAY") && !os::env("WAYLAND_DISPLAY"))) return;
  best_effort(os::spawn({.arguments = {"xdg-open", link}}));
}

}  // namespace

result<int> ui_command(const options& given) {
  client::client api = STET_TRY(connect_to(given));
  STET_TRY(api.call<v1::StatusResponse>(v1::StatusRequest()));
  const os::latch& stop = os::interruption();
  const std::unique_ptr<console::gate> gate =
      STET_TRY(console::gate::open(api.server(), given.port));
  const auto offer_link = [&] {
    std::string link = gate->new_link();
    print_result(given, {{"url", link}}, link);
    return link;
  };
  const std::string first = offer_link();
  print_progress("The link works once. Enter prints another, and Ctrl-C closes the console.\n");
  if (!given.no_open) open_in_browser(first);

  // A job in the background would be stopped for reading its terminal.
  bool listens = !is_terminal(STDIN_FILENO) || ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
  while (!stop.wait(100ms)) {
    gate->tend();
    if (!listens || !os::await_readable(STDIN_FILENO, {})) continue;
    std::array<char, 256> typed{};
    listens = ::read(STDIN_FILENO, typed.data(), typed.size()) > 0;
    if (std::ranges::count(typed, '\n') > 0) offer_link();
  }
  return 0;
}

}  // namespace stet::cli
