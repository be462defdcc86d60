#pragma once

#include <optional>

#include "services/protocol/home.hpp"

namespace stet::server {

struct salvaged {
  /// The folder that now holds all that was replaced.
  fs::path aside;
  /// Records kept and lost. Neither is known on a cluster's node, whose log is not its own.
  std::optional<std::uint64_t> records;
  std::optional<std::uint64_t> lost;
};

/// Lets a home whose log is not whole be served again, with what is left. It deletes nothing.
result<salvaged> salvage(const home& home);

/// Fails if the home has a log of its own that is not whole.
status check_log(const home& home);

}  // namespace stet::server
