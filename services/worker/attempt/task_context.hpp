#pragma once

#include "services/worker/process/command.hpp"
#include "services/worker/work_folder.hpp"

namespace stet::worker {

/// A shorter key is often a mere word that stands in for one, as with a local server.
inline constexpr std::size_t shortest_key = 16;

/// One attempt's task, in a checkout that is ready for it. The attempt owns all that it refers to.
struct task_context {
  const work_folder& work_dir;
  const v1::Assignment& assignment;
  const v1::Brief& brief;
  /// The checkout, and the attempt's own folder beside it.
  fs::path workspace;
  fs::path scratch;
  /// By `os::uptime`.
  time_us deadline = 0;
  /// The `with` of the task's role.
  value settings;
  /// The variable that holds its model's key, if it has a model.
  std::string key_variable;
  const workspace::checkout& checkout;
  /// Whether its commands find the checkout in place of the folder that the run was started from.
  bool is_isolated = false;

  const client::endpoint& server() const { return work_dir.server(); }
};

/// What tells the assignment's run from any other. Its key starts with that.
inline std::string salt_of(const v1::Assignment& assignment) {
  return assignment.key().substr(0, assignment.key().find('-'));
}

/// The workspace's `setup`, which is the same for every task, and gets no token.
command setup_command(const task_context& task);

/// A command with the task's environment, and as yet no arguments or input.
result<command> task_command(const task_context& task);

/// The prompt, with the files of `read` in it.
result<std::string> prompt_of(const task_context& task);

/// Where a task's `files`, what it gets, and its input are written.
inline fs::path files_folder(const task_context& task) { return task.scratch / "files"; }
inline fs::path artifacts_folder(const task_context& task) { return task.scratch / "artifacts"; }
inline fs::path input_file(const task_context& task) { return task.scratch / "input.json"; }
/// Where an agent may write beside its checkout, even in a sandbox.
inline fs::path agent_folder(const task_context& task) { return task.scratch / "agent"; }

/// In an attempt's own folder: what its command says that it used, and all that passed between its
/// agent and the model.
inline fs::path usage_file(const fs::path& scratch) { return scratch / "agent/usage.json"; }
inline fs::path record_file(const fs::path& scratch) { return scratch / "transcript.jsonl"; }

/// The workflow's secrets that the worker has, by name, and the model's key. With `only_given`, the
/// secrets are only those that this task is given.
os::environment secrets_of(const task_context& task, bool only_given = false);

/// What the worker holds that the workflow does not name as a secret, its own token included.
os::environment credentials_of(const task_context& task);

/// A mask for `secrets_of`, `credentials_of` and the attempt's token.
mask mask_for(const task_context& task);

}  // namespace stet::worker
