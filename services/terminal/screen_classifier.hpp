#pragma once

#include <optional>

#include "services/terminal/programs.hpp"

namespace stet::terminal {

/// Makes what it can of a program's screen, from one look to the next.
class lookout {
 public:
  lookout(const program& known, time_us now)
      : known_(known), began_(now), changed_(now), guessed_(now) {}

  /// Gives whether the screen has changed.
  bool look(std::string screen, time_us now);

  const std::string& screen() const { return screen_; }
  duration still_for(time_us now) const { return duration(now - changed_); }

  struct guess {
    v1::Sighting::State state = v1::Sighting::STATE_UNSPECIFIED;
    std::string why;
    bool by_rule = false;

    bool operator==(const guess&) const = default;
  };
  /// Unspecified unless it has held for `steady`, since a screen passes through many states.
  guess conclusion(time_us now, duration steady) const {
    return duration(now - guessed_) >= steady ? guess_ : guess();
  }

  /// Something has been typed, so what the screen showed before says nothing.
  void start_over(time_us now) {
    changed_ = guessed_ = now;
    guess_ = {};
  }

 private:
  guess guess_now(time_us now) const;

  const program& known_;
  time_us began_;
  time_us changed_;
  time_us guessed_;
  std::string screen_;
  const operations::screen_rule* rule_ = nullptr;
  guess guess_;
  bool has_prompt_ = false;
  bool has_rested_ = false;
};

}  // namespace stet::terminal
