#pragma once

#include "services/worker/command.hpp"
#include "services/worker/workshop.hpp"

namespace stet::worker {

/// One attempt, in a checkout that is ready for it.
struct job {
  const workshop& shop;
  const v1::Assignment& assignment;
  const v1::Brief& brief;
  /// The checkout, and the attempt's own folder beside it.
  fs::path workspace;
  fs::path scratch;
  time_us deadline = 0;
};

/// The workspace's `setup`, which is the same for every task, and gets no token.
command setup_command(const job& of);

/// The `command` adapter: the task's own program, with its prompt on standard input.
result<command> task_command(const job& of);

/// Where a job's `files`, what it gets, and its input are to be written.
fs::path files_folder(const job& of);
fs::path artifacts_folder(const job& of);
fs::path input_file(const job& of);

/// Those of the workflow's secrets that the worker has, by name; or only those given to this task.
os::environment secrets_of(const job& of, bool only_given = false);

}  // namespace stet::worker
