#pragma once

#include <functional>
#include <vector>

#include "bench/src/rig.hpp"

/// Keeping many calls in flight, and timing them.
namespace stet::bench {

using patience = std::function<bool()>;
/// Gives the milliseconds that it took.
using timed_task = std::function<result<double>(client::client&, std::size_t number)>;

void sleep_seconds(double seconds);
patience within(double seconds);

inline bool always() { return true; }

/// Keeps `width` tasks in flight, each on its own connection, until `count` have started or `more`
/// says no.
result<std::vector<double>> loop(const rig& on, double width, double count, const patience& more,
                                 const timed_task& each);
result<std::vector<double>> run_chains(const rig& on, double width, double count,
                                       const patience& more);

}  // namespace stet::bench
