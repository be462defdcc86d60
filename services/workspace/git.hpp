#pragma once

#include <string>
#include <vector>

#include "os/process.hpp"

namespace stet::workspace {

/// As git reads a setting or a path that may have any characters.
std::string quoted_for_git(std::string_view text);

bool is_commit_id(std::string_view text);

/// A remote's address, less any name and password of HTTP in it.
std::string without_login(std::string_view address);

/// Removes the variables that would point git at another repository, such as the user's own when
/// Stet is started from a hook.
void erase_repository_variables(os::environment& env);

/// Runs the `git` program.
class git {
 public:
  /// A git with the user's settings, on whatever repository holds `folder`.
  static git of_user(const fs::path& folder);

  /// A git with no settings at all, on a repository of Stet's own.
  static git in_private(const fs::path& repository, const fs::path& work_tree);

  git with(const std::string& variable, const std::string& content) const;
  git in(const fs::path& folder) const;

  /// Returns git's standard output, or an error with its message.
  result<std::string> run(std::vector<std::string> arguments, std::string_view input = {}) const;

  /// Runs git for one line of output, and returns that without its newline.
  result<std::string> line(std::vector<std::string> arguments) const;

  /// Runs git, and leaves the exit code to the caller.
  result<os::captured> run_unchecked(std::vector<std::string> arguments,
                                     std::string_view input = {}) const;

 private:
  os::launch launch_;
};

/// The settings whose names match a pattern, in order. Any error gives none.
using git_settings = std::vector<std::pair<std::string, std::string>>;
git_settings read_settings(const git& reader, std::vector<std::string> arguments);

/// The paths that a folder's .gitmodules names.
std::vector<std::string> submodules_in(const fs::path& folder);

/// Its `.git`, or the folder that a file of that name leads to.
fs::path git_folder_of(const fs::path& work_tree);

/// What the last `git commit` in a work tree was given. It runs no git, whose settings there are
/// the task's own.
std::string last_commit_message(const fs::path& work_tree);

/// Whether `git worktree add` made the folder.
bool is_linked_worktree(const fs::path& folder);

struct repository_layout {
  bool sha256 = false;
  /// Object folders to borrow from.
  std::vector<fs::path> alternates;
  git_settings settings;
};

/// Writes an empty repository, far sooner than `git init` would.
status create_repository(const fs::path& folder, const repository_layout& layout);

}  // namespace stet::workspace
