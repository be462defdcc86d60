#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "os/files.hpp"

namespace stet::os {

using environment = std::map<std::string, std::string>;

environment own_environment();

/// How to start a child process.
struct launch {
  /// The first argument is looked up on this process's PATH, unless `program` names the file.
  std::vector<std::string> arguments;
  fs::path program;
  environment env = own_environment();
  fs::path folder;
  /// What the child gets as its descriptors 0, 1, 2 and so on; -1 is /dev/null. It gets no others.
  std::vector<int> descriptors = {-1, -1, -1};
};

/// Starts a child in a session of its own, with default signal handling.
result<pid_t> spawn(const launch& command);

/// The file that a shell with this PATH would run, if there is one. Relative folders are passed
/// over.
std::optional<fs::path> find_program(const std::string& name, std::string_view path);

/// How to launch this very program again, even if its file has been replaced since.
launch own_program(std::vector<std::string> arguments);

/// Goes on in a new process that is nobody's child, and ends this one. Call it before any thread.
void detach();

/// Sets the name that `ps` and `pkill` go by.
void set_process_name(const char* name);

/// Reaps a child, and gives its status as `waitpid` does.
int wait_for(pid_t child);

/// Waits for any process, child or not, to exit. False if it is still there after `patience`.
bool await_exit(pid_t process, duration patience);

/// The children of this process, zombies included.
std::vector<pid_t> own_children();

/// Whether a process descends from one that is called `name` and has a file under `folder` open.
bool descends_from(pid_t process, std::string_view name, const fs::path& folder);

/// The live processes that started with this variable and value in their environment.
std::vector<pid_t> processes_with(const std::string& name, const std::string& content);
/// Kills the processes that started with this variable and value, and any that they start
/// meanwhile.
void kill_all_with(const std::string& name, const std::string& content);

struct pipe_ends {
  descriptor read;
  descriptor write;
};
result<pipe_ends> make_pipe();

/// A file with no name that holds `bytes`, positioned at its start.
result<descriptor> memory_file(std::string_view bytes = {});

/// Whether there is something to read, or the other end has closed, within `patience`.
bool await_readable(int file, duration patience);

struct captured {
  /// 128 plus the number, for a signal.
  int exit_code = 0;
  std::string output;
  std::string errors;
};

/// Runs a helper program to its end.
result<captured> capture(launch command, std::string_view input = {});

}  // namespace stet::os
