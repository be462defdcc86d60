#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "base/units.hpp"

namespace stet::actors {

/// Time and chance, which tests replace.
struct environment {
  std::function<time_us()> now;
  std::function<std::string()> entropy;
  /// It never goes back.
  std::function<std::chrono::steady_clock::time_point()> uptime = std::chrono::steady_clock::now;
};

}  // namespace stet::actors
