#pragma once

#include <functional>

#include "services/terminal/pane.hpp"

namespace stet::terminal {

/// Types at a program, and finds out whether it went in. What did not is taken back, so that it
/// cannot go in later. An error says why not.
class input_injector {
 public:
  struct options {
    /// How long the program has to read it.
    duration timeout{};
    /// Sleeps for a moment, and gives false if there is no more point in waiting.
    std::function<bool()> pause;
    /// For a program with hooks: whether one has fired since the turn began.
    std::function<bool()> is_confirmed;
  };

  input_injector(const pane& target, options config) : pane_(target), options_(std::move(config)) {}

  status submit(std::string_view prompt) const;
  /// By tmux's names, with spaces between.
  status press(std::string_view keys) const;

 private:
  bool await(duration timeout, const std::function<bool()>& holds) const;
  /// Gives whether the screen changed.
  result<bool> send(const std::function<status()>& keystrokes) const;

  const pane& pane_;
  options options_;
};

}  // namespace stet::terminal
