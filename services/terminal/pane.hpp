#pragma once

#include <memory>
#include <optional>

#include "services/terminal/tmux.hpp"

namespace stet::terminal {

/// A program in tmux. It runs under a keeper, so none of its processes outlives this object, or the
/// process that has it.
class pane {
 public:
  static result<std::unique_ptr<pane>> start(const state_folder& state_dir, const fs::path& folder,
                                             const std::vector<std::string>& command,
                                             const os::environment& env,
                                             const os::process_reaper::isolation& apart);
  ~pane();

  const tmux& session() const { return session_; }

  struct exit {
    bool is_clean = false;
    std::string description;
  };
  /// How the program ended; nothing while it runs.
  std::optional<exit> poll();
  /// Ends the program, and returns once its processes are gone. Its screen stays.
  void stop();

  /// Whether the terminal hands over whole lines, as it does for a program that edits none itself.
  bool is_canonical() const;
  bool has_unread_input() const;
  void discard_input() const;

 private:
  explicit pane(const state_folder& state_dir) : session_(state_dir) {}

  result<os::descriptor> open_device() const;

  tmux session_;
  fs::path device_;
  os::descriptor lifeline_;
  os::descriptor report_;
  std::string reported_;
};

}  // namespace stet::terminal
