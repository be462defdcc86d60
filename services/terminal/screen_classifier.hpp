#pragma once

#include <optional>

#include "services/terminal/programs.hpp"

namespace stet::terminal {

/// Makes what it can of a program's screen, from one look to the next.
class screen_classifier {
 public:
  screen_classifier(const program_profile& profile, time_us now)
      : profile_(profile), began_(now), changed_(now), guessed_(now) {}

  /// Gives whether the screen has changed.
  bool observe(std::string screen, time_us now);

  const std::string& screen() const { return screen_; }
  duration still_for(time_us now) const { return duration(now - changed_); }

  struct guess {
    v1::Sighting::State state = v1::Sighting::STATE_UNSPECIFIED;
    std::string detail;
    bool by_rule = false;

    bool operator==(const guess&) const = default;
  };
  /// Unspecified unless it has held for `steady`, since a screen passes through many states.
  guess stable_guess(time_us now, duration steady) const {
    return duration(now - guessed_) >= steady ? guess_ : guess();
  }

  /// Something has been typed, so what the screen showed before says nothing.
  void start_over(time_us now) {
    changed_ = guessed_ = now;
    guess_ = {};
  }

 private:
  guess classify(time_us now) const;

  const program_profile& profile_;
  time_us began_;
  time_us changed_;
  time_us guessed_;
  std::string screen_;
  const operations::screen_rule* rule_ = nullptr;
  guess guess_;
  bool has_prompt_ = false;
  bool has_been_idle_ = false;
};

}  // namespace stet::terminal
