#pragma once

#include "services/cli/arguments/common_options.hpp"
#include "services/client/client.hpp"

namespace stet::cli {

enum class involvement : std::uint8_t {
  watch,
  /// Be the run's worker, from whenever no other process on this machine is.
  work,
};

/// Shows a run live from the event after `after`, and gives it once it has ended.
/// Ctrl-C stops the work and is an error that says how to carry on.
result<v1::Run> follow(const client::endpoint& server, const options& given, const v1::Run& run,
                       std::uint64_t after, involvement part);

}  // namespace stet::cli
