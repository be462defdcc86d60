#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace stet {
using namespace std::chrono_literals;
}

namespace stet::os {

time_us now();

/// A clock for timing waits. It neither jumps, nor runs while the machine sleeps.
time_us uptime();

/// Up to 256 random bytes, in hex.
std::string random_hex(std::size_t bytes = 16);

/// An environment variable; an empty one counts as unset.
std::optional<std::string> env(const char* name);

/// The path of this program.
std::filesystem::path own_path();

std::string host_name();

/// Differs after each start of the machine.
std::string boot_id();

/// Raises this process's limit on open files towards `wanted`, and gives what it now is.
std::uint64_t allow_open_files(std::uint64_t wanted);

/// This machine's `os`, `arch` and, if it tells, `cpu`.
std::map<std::string, std::string> machine_labels();

/// Writes a line with the time to standard error, which is a background process's log.
void log(std::string_view message);
/// Logs something that has gone wrong.
void warn(std::string_view message);
/// Logs the fault that ends the process.
void log_fatal(std::string_view message);
/// From now on each line of the log is an object with `time`, `level` and `message`.
void log_as_json();

/// Has freed memory go back to the system within seconds. Otherwise that happens only as a thread
/// allocates, so an idle process keeps its peak.
void return_memory_when_idle();

}  // namespace stet::os
