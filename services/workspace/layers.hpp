#pragma once

#include "base/digest.hpp"
#include "os/files.hpp"

namespace stet::workspace {

/// Where the changes to one folder are kept, since the folder itself must stay as it is.
struct layer {
  fs::path of_setup;
  fs::path of_task;
};

/// The layers of one checkout. They last as long as what `setup` and the tasks make inside it.
class layer_store {
 public:
  explicit layer_store(fs::path root) : root_(std::move(root)) {}

  /// For a borrowed folder, by its path in the checkout; and for one outside the checkout.
  layer borrowed(const std::string& path) const { return at(fs::path("borrowed") / path); }
  layer outside(const fs::path& folder) const {
    return at(short_digest(digest_of(folder.native())));
  }

  /// For what lasts only as long as one command.
  fs::path scratch() const { return root_ / "scratch"; }

  const fs::path& root() const { return root_; }
  fs::path those_of_setup() const { return root_ / "setup"; }

  /// Whether nothing has been written in any.
  bool is_empty() const {
    for (const fs::path& some : {those_of_setup(), root_ / "task"}) {
      for (const std::string& name : os::list_or_empty(some)) {
        if (!os::list_or_empty(some / name).empty()) return false;
      }
    }
    return true;
  }

  status drop_those_of_setup() const { return os::remove_tree(those_of_setup()); }
  status drop_those_of_task() const { return os::remove_tree(root_ / "task"); }

 private:
  layer at(const fs::path& name) const { return {those_of_setup() / name, root_ / "task" / name}; }

  fs::path root_;
};

}  // namespace stet::workspace
