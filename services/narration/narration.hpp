#pragma once

#include <string>

#include "services/narration/phrases.hpp"
#include "stet/v1/api.pb.h"

/// Events in words, for the CLI and the console. Pure, so callable from any thread.
namespace stet::narration {

struct line {
  /// May quote what a task chose, so it must be made plain before it is printed.
  std::string text;
  narration::tone tone = narration::tone::none;
  /// False for housekeeping, and for what a run's status or a later event shows anyway.
  bool is_notable = true;
};

/// The words for one event. They depend on no other event, so a log can be read from any page.
line narrate(const v1::Event& event);

/// Sets the `narration` of each entry. A private run's events have stand-ins for their text. Those
/// are copied into the narration whole, so revealing the page afterwards replaces them there too.
void add_narrations(v1::LogResponse& page);

}  // namespace stet::narration
