#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "stet/v1/events.pb.h"

/// Each stream is a hash chain over the stored bytes of its events.
namespace stet::events {

struct sealed_commit {
  /// An encoded Commit.
  std::string bytes;
  /// The hash of its last event.
  std::string tip;
};

/// Encodes one command's events, chained on from `tip`. It refuses what could not be read back.
result<sealed_commit> seal(const std::vector<v1::Event>& events, std::string tip);

struct stored_event {
  v1::Event event;
  std::string bytes;
  std::string hash;
  /// The team that has imported the event from another; otherwise empty.
  std::string taken_by;

  const std::string& team() const { return taken_by.empty() ? event.team() : taken_by; }
};

/// Decodes a commit. It stops at an event that this version does not know, and never skips one.
result<std::vector<stored_event>> unseal(std::string_view commit);

/// Checks that the event comes next in a stream that is at `sequence`, with `tip`.
status check_link(const stored_event& next, std::uint64_t sequence, std::string_view tip);

}  // namespace stet::events
