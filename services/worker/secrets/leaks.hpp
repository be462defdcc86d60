#pragma once

#include "core/subject/tree.hpp"
#include "services/worker/attempt/task_context.hpp"

namespace stet::worker {

/// A file into which an edit has put a secret.
struct leak {
  std::string path;
  std::string variable;
  /// Whether the secret is in the file's path or, for a link, in its target.
  bool is_in_name = false;
};

/// Finds the secrets in an edit, by their `telling_lines`. `all` masks every one that the worker
/// knows. One that no workflow declares counts only if it is long and new to the subject, which may
/// have what it is tested with.
result<std::vector<leak>> find_leaks(client::client& api, const task_context& task, const mask& all,
                                     const std::vector<subject::change>& edit);

}  // namespace stet::worker
