#include "os/system.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace stet::os {

time_us now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<duration>(since_epoch).count();
}

std::string random_hex(std::size_t bytes) {
  // One system call serves many draws. No process draws both before and after a fork.
  thread_local std::array<char, 256> drawn;
  thread_local std::string_view unused;
  if (unused.size() < bytes) {
    if (getentropy(drawn.data(), drawn.size()) != 0) std::abort();  // Only before Linux 3.17.
    unused = {drawn.data(), drawn.size()};
  }
  return hex(std::exchange(unused, unused.substr(bytes)).substr(0, bytes));
}

std::optional<std::string> env(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::filesystem::path own_path() {
  static const auto path = [] {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
  }();
  return path;
}

void log(std::string_view message) {
  best_effort(write_all(STDERR_FILENO, cat(format_time(now()), " ", plain_line(message), "\n")));
}

}  // namespace stet::os
