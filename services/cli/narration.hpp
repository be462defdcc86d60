#pragma once

#include <string>
#include <vector>

#include "services/cli/terminal.hpp"
#include "stet/v1/api.pb.h"

/// Events in words. What it gives as cells is made plain when it is tabulated.
namespace stet::cli {

struct narrated {
  cell line;
  /// Worth showing to someone who watches the run.
  bool notable = true;
};

/// The engine's own housekeeping, which only the log shows.
inline narrated aside(std::string text) { return {{std::move(text), tone::dim}, false}; }

narrated narrate(const v1::Event& event);
/// Its part for the events of the operating layer.
narrated narrate_operation(const v1::Event& event);
/// And that for a team's own stream.
narrated narrate_administration(const v1::Event& event);

tone tone_of(v1::Outcome outcome);
tone tone_of(v1::Verdict verdict);
tone tone_of(v1::TaskStatus status);

/// A source of evidence succeeds whatever its exit code, but that word would mislead a reader.
std::string status_of(v1::TaskStatus status, const std::string& reason);

/// "$0.12, 3400 tokens"; empty if nothing has been spent.
std::string spend_of(const v1::Spend& spent);

/// "8 of 10 done, 2 failed".
std::string tally_of(const v1::Fan& fan);

/// ": reason", or nothing.
std::string because(const std::string& reason);

}  // namespace stet::cli
