#pragma once

#include <string>

#include "os/process_reaper.hpp"
#include "services/protocol/home.hpp"
#include "stet/v1/operations.pb.h"

/// Agents that run in tmux, and the processes that supervise them.
namespace stet::terminal {

/// All that it takes to start an agent, now or after a reboot.
struct launch {
  std::string address;
  /// Empty for the home's own server.
  std::string server;
  v1::Terminal terminal;
  /// The entry of programs.yaml to use. Empty for that of the command's name.
  std::string like;
  os::environment env;
  os::process_reaper::isolation apart;
};

inline fs::path task_in(const fs::path& state_dir) { return state_dir / "task"; }

/// An agent's state folder in a home. Its supervisor, the worker that gives it tasks, and the
/// `stet` commands that it runs all communicate through these files, and need no server between
/// them.
class state_folder {
 public:
  state_folder(home stet_home, const std::string& address);

  const home& stet_home() const { return home_; }
  const fs::path& folder() const { return folder_; }
  /// The name of the agent's tmux session.
  std::string session() const;

  fs::path checkout() const { return folder_ / "work"; }
  fs::path workspace() const { return checkout() / "workspace"; }
  /// What its program installs outside the checkout.
  fs::path layers() const { return folder_ / "layers"; }

  /// The supervisor holds the lock, and keeps its pid in the file while a program runs.
  fs::path supervisor_lock() const { return folder_ / "minder.lock"; }
  fs::path supervisor_pid() const { return folder_ / "minder.pid"; }
  bool is_supervised() const;
  /// How the last program ended, in a line, and then its last screen.
  fs::path exit_note() const { return folder_ / "ending"; }
  /// Asks the supervisor to end a role's program, or to restart a standing one and remove this.
  fs::path abort_request() const { return folder_ / "cut-off"; }

  /// Held by the attempt that the agent is working for.
  fs::path attempt_lock() const { return folder_ / "seat.lock"; }
  /// A task waits as `next` until its prompt is typed, so that no earlier turn can end it.
  fs::path next_task() const { return folder_ / "next"; }
  fs::path task() const { return task_in(folder_); }

  /// Stores the launch, readable by its owner alone, since its environment may hold keys.
  status save(const launch& spec) const;
  result<launch> load() const;
  bool has_launch() const;
  void forget_launch() const;
  /// Removes the folder, if nothing uses it and there is nothing to bring back.
  void remove_if_unused() const;

  /// The state folders of a home that have a saved launch.
  static std::vector<state_folder> all_in(const home& stet_home);

 private:
  home home_;
  fs::path folder_;
};

/// The files of a task's folder.
namespace task_file {
inline constexpr const char* attempt = "attempt";
inline constexpr const char* token = "token";
inline constexpr const char* prompt = "prompt";
/// The task's variables, as a shell script.
inline constexpr const char* env = "env";
/// What the terminal had shown before the task.
inline constexpr const char* earlier = "earlier";
/// What `stet report done` leaves: its output, under one of these names.
inline constexpr const char* done = "done";
inline constexpr const char* failed = "failed";
}  // namespace task_file

/// Whether a task's folder exists, and the agent has reported it neither done nor failed.
bool is_task_open(const fs::path& task);

}  // namespace stet::terminal
