#include "services/terminal/tmux.hpp"

#include <unistd.h>

#include <thread>

#include "base/text.hpp"
#include "os/system.hpp"

namespace stet::terminal {

// The socket is named from the home, whose own path may be too long for one.
std::vector<std::string> tmux::program() const {
  return {"tmux", "-u", "-f", "/dev/null", "-S", home_.tmux_socket().filename()};
}

status tmux::check_installed() {
  if (os::find_program("tmux", os::env("PATH").value_or(""))) return {};
  return fail(errc::unimplemented,
              "an agent's terminal needs `tmux`, which is not on the PATH; install it");
}

result<std::string> tmux::run(std::vector<std::string> arguments, std::string_view input) const {
  // The server would otherwise keep the keys of whoever first started it.
  os::launch call{.arguments = program(),
                  .env = {{"PATH", "/usr/bin:/bin"}, {"LANG", "C.UTF-8"}},
                  .folder = home_.root()};
  std::ranges::move(arguments, std::back_inserter(call.arguments));
  os::captured ran = STET_TRY(os::capture(std::move(call), input));
  if (ran.exit_code == 0) return std::move(ran.output);
  return fail(errc::internal, "tmux failed: ", plain_line(trim(ran.errors)));
}

result<fs::path> tmux::open(const std::vector<std::string>& command) const {
  constexpr int most_tries = 20;
  close();
  std::vector<std::string> words;
  for (const auto& [option, setting] :
       {std::pair("focus-events", "on"), std::pair("escape-time", "10"),
        std::pair("status-right", "Ctrl-B D detaches"), std::pair("status-left-length", "60")})
    words.insert(words.end(), {"set", "-g", option, setting, ";"});
  words.insert(words.end(), {"new-session", "-dP", "-F", "#{pane_id} #{pane_tty}", "-x160", "-y48",
                             "-s", session_});
  words.insert(words.end(), command.begin(), command.end());
  // A server whose last session has just ended may take this one down with it.
  for (int tries = 1;; ++tries) {
    const result<std::string> opened = run(words);
    if (opened && !trim(*opened).empty()) {
      const auto names = split(trim(*opened), ' ');
      STET_TRY(os::write_file(pane_file_, names.front()));
      return fs::path(names.back());
    }
    if (tries == most_tries)
      return opened ? fail(errc::internal, "tmux opened no terminal") : opened.failure();
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
}

std::string tmux::target() const {
  return cat(whole_session(), ".", os::read_or_empty(pane_file_));
}

void tmux::close() const { best_effort(run({"kill-session", "-t", whole_session()})); }

result<std::string> tmux::capture(int lines_back) const {
  const std::string shown =
      STET_TRY(run({"capture-pane", "-p", "-J", "-S", cat(-lines_back), "-t", target()}));
  std::string text;
  for (const std::string_view line : split(shown, '\n'))
    text += cat(line.substr(0, line.find_last_not_of(' ') + 1), "\n");
  text.erase(text.find_last_not_of('\n') + 1);
  return plain(text);
}

result<std::string> tmux::appearance() const {
  return run({"capture-pane", "-p", "-t", target(), ";", "display-message", "-p", "-t", target(),
              "#{cursor_x} #{cursor_y} #{history_size}"});
}

status tmux::paste(std::string_view text) const {
  STET_TRY(run({"load-buffer", "-b", session_, "-", ";", "paste-buffer", "-p", "-d", "-b", session_,
                "-t", target()},
               text));
  return {};
}

status tmux::press(const std::vector<std::string>& keys) const {
  // Somebody may have scrolled back, and the keys would then go to tmux.
  std::vector<std::string> words = {"copy-mode", "-q", "-t",     target(), ";",
                                    "send-keys", "-t", target(), "--"};
  // To tmux a word that ends in a semicolon would begin another command.
  for (std::string key : keys)
    words.push_back(key.ends_with(';') ? key.insert(key.size() - 1, "\\") : key);
  STET_TRY(run(std::move(words)));
  return {};
}

bool tmux::is_in_use() const {
  constexpr std::int64_t lately_s = 30;
  const auto clients = run(
      {"list-clients", "-t", whole_session(), "-F", "#{?client_readonly,0,#{client_activity}}"});
  return clients && std::ranges::any_of(split(*clients, '\n'), [](std::string_view activity) {
           return number_in<std::int64_t>(activity).value_or(0) + lately_s > os::now() / 1'000'000;
         });
}

error tmux::attach(bool read_only) const {
  std::vector<std::string> words = program();
  words.insert(words.end(), {"attach-session", "-E", "-t", whole_session()});
  if (read_only) words.emplace_back("-r");
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  ::unsetenv("TMUX");
  if (::chdir(home_.root().c_str()) == 0) ::execvp(pointers.front(), pointers.data());
  return os::system_error("start", "tmux");
}

}  // namespace stet::terminal
