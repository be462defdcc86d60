#pragma once

#include <functional>

#include "services/terminal/pane.hpp"

namespace stet::terminal {

/// Types at a program, and checks that the input went in. Input that did not is taken back, so that
/// it cannot go in later; the error says why.
class input_injector {
 public:
  struct options {
    /// How long the program has to read the input.
    duration timeout{};
    /// Sleeps for a moment, and gives false if there is no more point in waiting.
    std::function<bool()> pause;
    /// For a program with hooks: whether one has fired since the turn began.
    std::function<bool()> is_confirmed;
  };

  input_injector(const pane& target, options config) : pane_(target), options_(std::move(config)) {}

  status submit(std::string_view prompt) const;
  /// Presses `keys`, which are tmux's names for them with spaces between.
  status press(std::string_view keys) const;

 private:
  bool await(duration timeout, const std::function<bool()>& holds) const;
  /// Sends keystrokes and waits until they are read. Returns whether the screen changed.
  result<bool> send(const std::function<status()>& keystrokes) const;

  const pane& pane_;
  options options_;
};

}  // namespace stet::terminal
