#pragma once

#include <span>
#include <string>
#include <string_view>

#include "stet/v1/operations.pb.h"

/// Rules that guess an agent's state from its screen.
namespace stet::agent {

struct screen_rule {
  v1::Sighting::State state = v1::Sighting::STATE_UNKNOWN;
  /// An RE2 pattern, and how many of the last lines that are not blank it is searched in.
  std::string pattern;
  std::size_t lines = 1;
  std::string says;
};

/// The first rule that matches the screen, or null.
const screen_rule* match_screen(std::span<const screen_rule> rules, std::string_view screen);

}  // namespace stet::agent
