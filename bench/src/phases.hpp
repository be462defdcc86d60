#pragma once

#include <map>
#include <string>

#include "bench/src/rig.hpp"
#include "core/value/value.hpp"

namespace stet::bench {

/// The numeric options, by their names on the command line.
using settings = std::map<std::string, double>;

using phase = result<value> (*)(const rig&, const settings&);
const std::map<std::string, phase>& phases();

/// To four significant digits.
value rounded(double number);

/// A field of /proc/PID/status, such as VmRSS, in MiB for the server and the worker.
value memory_of(const rig& on, std::string_view field);

}  // namespace stet::bench
