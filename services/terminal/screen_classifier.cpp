#include "services/terminal/screen_classifier.hpp"

namespace stet::terminal {
namespace {

using sighting = v1::Sighting;

constexpr duration stillness = std::chrono::seconds(2);
/// What a program prints as it starts is no turn.
constexpr duration start_up = std::chrono::seconds(5);

}  // namespace

bool screen_classifier::observe(std::string screen, time_us now) {
  const bool has_changed = screen != screen_;
  if (has_changed) {
    screen_ = std::move(screen);
    changed_ = now;
    rule_ = agent::match_screen(profile_.screen, screen_);
  }
  if (const guess made = classify(now); made != guess_) {
    guess_ = made;
    guessed_ = now;
  }
  has_been_idle_ = has_been_idle_ || guess_.state == sighting::STATE_IDLE;
  has_prompt_ = has_prompt_ || (guess_.state == sighting::STATE_IDLE && guess_.by_rule);
  return has_changed;
}

screen_classifier::guess screen_classifier::classify(time_us now) const {
  if (rule_ != nullptr) return {rule_->state, rule_->says, true};
  const bool is_still = still_for(now) >= stillness;
  if (profile_.hooks)
    return is_still ? guess{sighting::STATE_UNKNOWN, "no rule knows its screen"} : guess();
  // A program that shows a prompt when it is idle is at work without one, however quietly.
  if (is_still && !has_prompt_) return {sighting::STATE_IDLE};
  return has_been_idle_ || duration(now - began_) >= start_up ? guess{sighting::STATE_WORKING}
                                                              : guess();
}

}  // namespace stet::terminal
