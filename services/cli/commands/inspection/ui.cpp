#include <unistd.h>

#include "services/cli/commands/command.hpp"
#include "services/console/proxy.hpp"

namespace stet::cli {
namespace {

struct ui_options : common_options {
  std::uint32_t port = 0;
  bool no_open = false;
};

void open_in_browser(const std::string& link) {
  if (!is_terminal(STDOUT_FILENO) || (!os::env("DISPLAY") && !os::env("WAYLAND_DISPLAY"))) return;
  best_effort(os::spawn({.arguments = {"xdg-open", link}}));
}

result<int> ui_command(const ui_options& options) {
  client::client api = STET_TRY(connect_to(options));
  STET_TRY(api.call<v1::StatusResponse>(v1::StatusRequest()));
  const os::latch& stop = os::interruption();
  const std::unique_ptr<console::proxy> gate =
      STET_TRY(console::proxy::open(api.server(), options.port));
  const auto offer_link = [&] {
    std::string link = gate->new_link();
    print_result(options, {{"url", link}}, link);
    return link;
  };
  const std::string first = offer_link();
  print_progress("The link works once. Enter prints another, and Ctrl-C closes the console.\n");
  if (!options.no_open) open_in_browser(first);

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

}  // namespace

void add_ui(const syntax& stet) {
  const auto ui = stet.add("ui", "Open the web console, by a link that works once", ui_command);
  ui.number("--port", ui->port, 65535, "Its port on this machine (any free one)");
  ui.flag("--no-open", ui->no_open, "Only print the link");
}

}  // namespace stet::cli
