#pragma once

#include <memory>
#include <optional>

#include "services/terminal/tmux.hpp"

namespace stet::terminal {

/// A program in tmux. It runs under a keeper, so none of its processes outlives this object, or the
/// process that has it.
class pane {
 public:
  static result<std::unique_ptr<pane>> start(const berth& place, const fs::path& folder,
                                             const std::vector<std::string>& command,
                                             const os::environment& env);
  ~pane();

  const tmux& session() const { return session_; }

  struct exit {
    bool is_clean = false;
    std::string how;
  };
  /// Nothing while it runs.
  std::optional<exit> poll();
  /// Returns once its processes are gone. Its screen stays.
  void stop();

  /// Whether the terminal hands over whole lines, as it does for a program that edits none itself.
  bool is_by_line() const;
  bool has_unread_input() const;
  void discard_input() const;

 private:
  explicit pane(const berth& place) : session_(place) {}

  result<os::descriptor> open_device() const;

  tmux session_;
  fs::path device_;
  os::descriptor lifeline_;
  os::descriptor report_;
  std::string reported_;
};

}  // namespace stet::terminal
