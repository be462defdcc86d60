#pragma once

#include "bench/src/rig.hpp"
#include "core/value/value.hpp"

/// Taking figures, and writing them down.
namespace stet::bench {

/// To four significant digits.
value rounded(double number);

/// Nearest rank.
double percentile(std::vector<double> samples, double share);
/// How many times there are, with their p50 and p99.
value::map spread_of(const std::vector<double>& times_ms);

double cpu_ms(pid_t process);

/// A field of /proc/PID/status, such as VmRSS, in MiB for the server and the worker.
value memory_of(const rig& on, std::string_view field);

}  // namespace stet::bench
