#include "os/system.hpp"

#include <sys/random.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

// Weak, since a sanitizer's build has no jemalloc.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old, std::size_t* old_size,
                                     void* wanted, std::size_t wanted_size);

namespace stet::os {

time_us now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<duration>(since_epoch).count();
}

time_us uptime() {
  const auto since_boot = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<duration>(since_boot).count();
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

std::map<std::string, std::string> machine_labels() {
  utsname system{};
  ::uname(&system);
  std::map<std::string, std::string> labels = {{"os", "linux"},
                                               {"arch", std::data(system.machine)}};
  const std::string facts = read_or_empty("/proc/cpuinfo", 4 * kib);
  for (const std::string_view line : split(facts, '\n')) {
    if (line.starts_with("model name"))
      labels.try_emplace("cpu", clip(plain_line(trim(line.substr(line.find(':') + 1))), 120));
  }
  return labels;
}

std::uint64_t allow_open_files(std::uint64_t wanted) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::clamp<rlim_t>(wanted, files.rlim_cur, files.rlim_max);
  ::setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur;
}

std::string boot_id() { return read_or_empty("/proc/sys/kernel/random/boot_id"); }

std::string host_name() {
  utsname machine{};
  ::uname(&machine);
  return valid_utf8(static_cast<const char*>(machine.nodename));
}

namespace {

std::atomic<bool> logs_json = false;

void write_line(std::string_view level, std::string_view message) {
  std::string text;
  for (const char each : plain_line(message))
    text += logs_json && (each == '"' || each == '\\') ? cat('\\', each)
            : each == '\t'                             ? " "
                                                       : cat(each);
  const std::string time = format_time(now());
  best_effort(write_all(STDERR_FILENO, logs_json ? cat(R"({"time":")", time, R"(","level":")",
                                                       level, R"(","message":")", text, "\"}\n")
                                                 : cat(time, " ", text, "\n")));
}

}  // namespace

void log(std::string_view message) { write_line("info", message); }
void warn(std::string_view message) { write_line("warning", message); }
void log_fatal(std::string_view message) { write_line("error", message); }
void log_as_json() { logs_json = true; }

void return_memory_when_idle() {
  bool is_on = true;
  if (mallctl != nullptr) mallctl("background_thread", nullptr, nullptr, &is_on, sizeof is_on);
}

}  // namespace stet::os
