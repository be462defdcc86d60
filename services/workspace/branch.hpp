#pragma once

#include "services/workspace/repository.hpp"

namespace stet::workspace {

/// A branch of the user's repository or of one of its remotes, which others may move at any time.
class branch {
 public:
  /// By a name such as `main` or `origin/main`; with none, the one that is checked out.
  static result<branch> find(const repository& home, const std::string& name);

  const std::string& name() const { return name_; }
  bool is_remote() const { return !remote_.empty(); }
  /// The same for all who can move this branch. It has no login in it.
  const std::string& address() const { return address_; }

  /// The commit that it is at now. A remote is asked.
  result<std::string> tip() const;

  /// Moves it to a descendant of `from`, if it is still there. Where it is checked out, the files
  /// follow; it stays if that would lose one of the user's.
  status move(const std::string& from, const std::string& to) const;

 private:
  explicit branch(const repository& home) : home_(home) {}

  std::string ref() const { return "refs/heads/" + name_; }
  result<fs::path> work_tree() const;

  const repository& home_;
  std::string remote_;
  std::string name_;
  std::string address_;
};

}  // namespace stet::workspace
