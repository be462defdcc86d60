#pragma once

#include "tests/simulator/stage.hpp"

namespace stet::simulator {

struct story {
  /// Empty if every promise held.
  std::string breach;
  /// Of all streams' last hashes, and so of every event and its time.
  std::string digest;
};

/// A storm, then calm until all has come to rest, then the reckoning.
story simulate(std::uint64_t seed, census& seen, bool traces = false);

}  // namespace stet::simulator
