#include "os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/text.hpp"

namespace stet::os {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t parent_of(const std::string& process) {
  const std::string facts = read_or_empty(cat("/proc/", process, "/stat"));
  // The fields are "pid (name) state parent", and the name may hold anything.
  const auto fields = split(std::string_view(facts).substr(facts.rfind(')') + 1), ' ');
  return fields.size() > 2 ? number_in<pid_t>(fields[2]).value_or(0) : 0;
}

template <class Test>
std::vector<pid_t> processes_where(const Test& test) {
  std::vector<pid_t> found;
  for (const std::string& name : list_or_empty("/proc")) {
    const auto process = number_in<pid_t>(name);
    if (process && test(name)) found.push_back(*process);
  }
  return found;
}

}  // namespace

environment own_environment() {
  environment all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const auto equals = setting.find('=');
    if (equals == std::string_view::npos) continue;
    all.emplace(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return all;
}

result<pid_t> spawn(const launch& command) {
  // Copies above the target numbers, so that placing one cannot overwrite another.
  const int count = static_cast<int>(command.descriptors.size());
  const descriptor nothing = STET_TRY(open("/dev/null", O_RDWR));
  std::vector<descriptor> copies;
  for (const int given : command.descriptors) {
    copies.emplace_back(::fcntl(given < 0 ? nothing.get() : given, F_DUPFD_CLOEXEC, count));
    if (!copies.back()) return system_error("start", command.arguments.front());
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < count; ++number) {
    posix_spawn_file_actions_adddup2(&actions, copies[number].get(), number);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
  if (!command.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = command.arguments;
  std::vector<std::string> settings;
  settings.reserve(command.env.size());
  for (const auto& [name, value] : command.env) settings.push_back(cat(name, "=", value));
  const char* program =
      command.program.empty() ? arguments.front().c_str() : command.program.c_str();
  pid_t child = 0;
  const int problem = posix_spawnp(&child, program, &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) return system_error("start", command.arguments.front(), problem);
  return child;
}

std::optional<fs::path> find_program(const std::string& name, std::string_view path) {
  for (const fs::path folder : split(path, ':')) {
    fs::path file = folder / name;
    std::error_code ignored;
    if (file.is_absolute() && ::access(file.c_str(), X_OK) == 0 && !fs::is_directory(file, ignored))
      return file;
  }
  return std::nullopt;
}

launch own_program(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "stet");
  return {.arguments = std::move(arguments), .program = "/proc/self/exe"};
}

void detach() {
  if (::fork() > 0) ::_exit(0);
}

void set_process_name(const char* name) { ::prctl(PR_SET_NAME, name); }

int wait_for(pid_t child) {
  int wait_status = 0;
  while (::waitpid(child, &wait_status, 0) < 0 && errno == EINTR) continue;
  return wait_status;
}

bool await_exit(pid_t process, duration patience) {
  // glibc 2.36 declares pidfd_open without C linkage.
  const descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, process, 0)));
  return !handle || await_readable(handle.get(), patience);
}

std::vector<pid_t> own_children() {
  return processes_where([](const std::string& id) { return parent_of(id) == ::getpid(); });
}

bool descends_from(pid_t process, std::string_view name, const fs::path& folder) {
  constexpr int most_generations = 1000;
  for (int generation = 0; generation < most_generations; ++generation) {
    process = parent_of(cat(process));
    if (process <= 1) return false;
    const fs::path facts = cat("/proc/", process);
    if (trim(read_or_empty(facts / "comm")) != name) continue;
    for (const std::string& number : list_or_empty(facts / "fd")) {
      std::error_code closed;
      const fs::path file = fs::read_symlink(facts / "fd" / number, closed);
      if (file.native().starts_with(folder.native() + "/")) return true;
    }
  }
  return false;
}

std::vector<pid_t> processes_with(const std::string& name, const std::string& content) {
  return processes_where([setting = cat(name, "=", content)](const std::string& id) {
    const std::string settings = read_or_empty(cat("/proc/", id, "/environ"));
    return std::ranges::count(split(settings, '\0'), setting) > 0;
  });
}

void kill_all_with(const std::string& name, const std::string& content) {
  for (int round = 0; round < 100; ++round) {
    const std::vector<pid_t> strays = processes_with(name, content);
    if (strays.empty()) return;
    for (const pid_t stray : strays) ::kill(stray, SIGKILL);
  }
}

result<pipe_ends> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return system_error("create", "a pipe");
  return pipe_ends{descriptor(ends[0]), descriptor(ends[1])};
}

result<descriptor> memory_file(std::string_view bytes) {
  descriptor file(::memfd_create("stet", MFD_CLOEXEC));
  if (!file) return system_error("create", "a file in memory");
  STET_TRY(write_all(file.get(), bytes));
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

bool await_readable(int file, duration patience) {
  using clock = std::chrono::steady_clock;
  const auto end = clock::now() + patience;
  pollfd watched{.fd = file, .events = POLLIN};
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - clock::now()).count();
    const int ready = ::poll(&watched, 1, int(std::clamp<std::int64_t>(left, 0, INT32_MAX)));
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

result<captured> capture(launch command, std::string_view input) {
  const descriptor in = STET_TRY(memory_file(input));
  const descriptor out = STET_TRY(memory_file());
  const descriptor err = STET_TRY(memory_file());
  command.descriptors = {in.get(), out.get(), err.get()};
  const int wait_status = wait_for(STET_TRY(spawn(command)));
  std::string output = STET_TRY(read_at(out.get(), 0, SIZE_MAX));
  std::string errors = STET_TRY(read_at(err.get(), 0, SIZE_MAX));
  return captured{WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status),
                  std::move(output), std::move(errors)};
}

}  // namespace stet::os
