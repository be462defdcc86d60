#pragma once

#include <string>
#include <vector>

#include "services/terminal/state_folder.hpp"

namespace stet::terminal {

/// One agent's session, on its home's own tmux server. The user's settings do not apply there.
class tmux {
 public:
  explicit tmux(const state_folder& state_dir)
      : home_(state_dir.stet_home()),
        session_(state_dir.session()),
        pane_file_(state_dir.folder() / "pane") {}

  static status check_installed();

  /// Opens the session, in place of any that was left behind. Returns the path of its terminal.
  result<fs::path> open(const std::vector<std::string>& command) const;
  void close() const;

  bool is_open() const { return static_cast<bool>(screen()); }

  /// The screen as text, with wrapped lines joined again. `history` adds the scrollback.
  result<std::string> screen() const { return capture(0); }
  result<std::string> history() const { return capture(2000); }
  /// The screen and the cursor's place, which is all that a key may change.
  result<std::string> appearance() const;

  status paste(std::string_view text) const;
  status press(const std::vector<std::string>& keys) const;

  /// Whether somebody is attached who has lately typed, and may be in the middle of a line.
  bool is_in_use() const;

  /// Turns this process into a client, and returns only if it cannot.
  error attach(bool read_only) const;

 private:
  result<std::string> run(std::vector<std::string> arguments, std::string_view input = {}) const;
  result<std::string> capture(int lines_back) const;
  std::vector<std::string> program() const;
  std::string whole_session() const { return "=" + session_ + ":"; }
  /// The agent's own pane, whatever others a person has opened beside it.
  std::string target() const;

  home home_;
  std::string session_;
  fs::path pane_file_;
};

}  // namespace stet::terminal
