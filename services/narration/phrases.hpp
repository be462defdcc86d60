#pragma once

#include <cstdint>
#include <string>

#include "stet/v1/api.pb.h"

/// The words and tones that events share with other views of a run, such as `stet status`.
namespace stet::narration {

/// How much a text stands out, or what kind of news it is. Each client picks its own colours.
enum class tone : std::uint8_t { none, bold, dim, good, bad, wary };

tone tone_of(v1::Outcome outcome);
tone tone_of(v1::Verdict verdict);
tone tone_of(v1::TaskStatus status);

/// A task's status in one word. A source of evidence succeeds whatever its exit code, which would
/// mislead a reader, so a success that has a `reason` is called "finished".
std::string status_of(v1::TaskStatus status, const std::string& reason);

/// "$0.12, 3400 tokens"; empty if nothing has been spent.
std::string spend_of(const v1::Spend& spent);

/// "8 of 10 done, 2 failed".
std::string tally_of(const v1::Fan& fan);

/// ": reason", or nothing if `reason` is empty.
std::string because(const std::string& reason);

}  // namespace stet::narration
