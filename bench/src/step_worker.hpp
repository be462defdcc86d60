#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "os/files.hpp"

namespace stet::bench {

/// The worker process is this program again, with this argument, the server's URL, and the
/// counter's file as descriptor 3.
inline constexpr std::string_view worker_argument = "step-worker";

/// Steps are counted where they execute, in memory that the driver shares.
result<std::atomic<std::uint64_t>*> map_counter(int file);

/// Claims steps, and completes each with its own prompt. It returns only if it fails.
status run_step_worker(const std::string& url, int counter_file);

}  // namespace stet::bench
