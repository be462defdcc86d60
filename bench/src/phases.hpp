#pragma once

#include <map>
#include <string>

#include "bench/src/rig.hpp"
#include "core/value/value.hpp"

/// docs/benchmarks.md has the method of each.
namespace stet::bench {

/// The numeric options, by their names on the command line.
using settings = std::map<std::string, double>;

using phase = result<value> (*)(rig&, const settings&);
const std::map<std::string, phase>& phases();

/// Those that have a file of their own.
result<value> crowd(rig& on, const settings& set);
result<value> flood(rig& on, const settings& set);
result<value> history(rig& on, const settings& set);
result<value> load(rig& on, const settings& set);
result<value> long_run(rig& on, const settings& set);
result<value> park(rig& on, const settings& set);
result<value> timers(rig& on, const settings& set);

}  // namespace stet::bench
