#pragma once

#include "core/subject/tree.hpp"
#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {

/// A file into which an edit has put a secret.
struct leak {
  std::string path;
  std::string variable;
  /// In its path or, if it is a link, its target.
  bool is_in_name = false;
};

/// `all` has every secret that the worker knows. Of those that no workflow declares, one counts
/// only if it is long and the subject lacks it: a project may well have what it is tested with.
result<std::vector<leak>> find_leaks(client::client& api, const task_context& task, const mask& all,
                                     const std::vector<subject::change>& edit);

}  // namespace stet::worker
