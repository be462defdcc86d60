#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "stet/v1/api.pb.h"

namespace stet::run {

/// Those of the `required` capabilities that are not `offered`.
template <class Required, class Offered>
std::vector<std::string> lacking(const Required& required, const Offered& offered) {
  std::vector<std::string> lacks;
  std::ranges::copy_if(required, std::back_inserter(lacks), [&](const std::string& each) {
    return std::ranges::count(offered, each) == 0;
  });
  return lacks;
}

/// What the best of a queue's workers lacks. A queue with no worker has no gap: its tasks wait.
std::vector<std::string> gap_among(const std::vector<v1::Worker>& workers, const std::string& queue,
                                   const std::vector<std::string>& required);

}  // namespace stet::run
