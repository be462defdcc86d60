#pragma once

#include <algorithm>

#include "base/units.hpp"

namespace stet::actors {

/// The time for which a node has been listening, by which others' silence is measured. It is read
/// ten times a second, so a longer step means that the node was frozen, its machine slept, or its
/// clock was set. Nobody could be heard meanwhile, and that does not count.
class awake_clock {
 public:
  time_us read(time_us now) {
    constexpr time_us longest_step = 300'000;
    if (last_ != 0) missed_ += now - last_ - std::clamp<time_us>(now - last_, 0, longest_step);
    last_ = now;
    return now - missed_;
  }

  /// Where a time of the ordinary clock lies on this one, as things stand.
  time_us place_of(time_us time) const { return time - missed_; }

 private:
  time_us last_ = 0;
  time_us missed_ = 0;
};

}  // namespace stet::actors
