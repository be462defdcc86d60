#pragma once

#include "services/worker/process/command.hpp"
#include "services/worker/work_folder.hpp"

namespace stet::worker {

/// A shorter one is often a word that stands in for a key, as with a local server.
inline constexpr std::size_t shortest_key = 16;

/// One attempt, in a checkout that is ready for it.
struct task_context {
  const work_folder& work_dir;
  const v1::Assignment& assignment;
  const v1::Brief& brief;
  /// The checkout, and the attempt's own folder beside it.
  fs::path workspace;
  fs::path scratch;
  /// By `os::uptime`.
  time_us deadline = 0;
  /// Its role's `with`.
  value settings;
  /// The variable that holds its model's key, if it has a model.
  std::string key_variable;
};

/// The workspace's `setup`, which is the same for every task, and gets no token.
command setup_command(const task_context& task);

/// A command with the task's environment, and as yet no arguments or input.
result<command> task_command(const task_context& task);

/// The prompt, with the files of `read` in it.
result<std::string> prompt_of(const task_context& task);

/// Where a job's `files`, what it gets, and its input are to be written.
fs::path files_folder(const task_context& task);
fs::path artifacts_folder(const task_context& task);
fs::path input_file(const task_context& task);
/// Where an agent may write beside its checkout, even in a sandbox.
fs::path agent_folder(const task_context& task);

/// In an attempt's own folder: what its command says that it used, and all that passed between its
/// agent and the model.
fs::path usage_file(const fs::path& scratch);
fs::path record_file(const fs::path& scratch);

/// Those of the workflow's secrets that the worker has, by name; or only those given to this task.
/// Its model's key counts as one.
os::environment secrets_of(const task_context& task, bool only_given = false);

/// What the worker holds that the workflow does not name as a secret, its own token included.
os::environment credentials_of(const task_context& task);

/// For both of those, and for the attempt's token.
mask mask_for(const task_context& task);

}  // namespace stet::worker
