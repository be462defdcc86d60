#pragma once

#include "services/terminal/programs.hpp"

namespace stet::terminal {

/// Infers a program's state from successive captures of its screen.
class screen_classifier {
 public:
  screen_classifier(const program_profile& profile, time_us now)
      : profile_(profile), began_(now), changed_(now), guessed_(now) {}

  /// Takes the latest capture. Returns whether the screen has changed.
  bool observe(std::string screen, time_us now);

  const std::string& screen() const { return screen_; }
  duration still_for(time_us now) const { return duration(now - changed_); }

  struct guess {
    v1::Sighting::State state = v1::Sighting::STATE_UNSPECIFIED;
    std::string detail;
    bool by_rule = false;

    bool operator==(const guess&) const = default;
  };
  /// The guess, if it has held for `steady`; else unspecified. A screen passes through many states.
  guess stable_guess(time_us now, duration steady) const {
    return duration(now - guessed_) >= steady ? guess_ : guess();
  }

  /// Forgets the guess. Call it after typing, when the earlier screen says nothing any more.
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
  const agent::screen_rule* rule_ = nullptr;
  guess guess_;
  bool has_prompt_ = false;
  bool has_been_idle_ = false;
};

}  // namespace stet::terminal
