#pragma once

#include "services/cli/parser/syntax.hpp"
#include "services/client/client.hpp"

/// The edits of single attempts, whether or not they became the subject.
namespace stet::cli {

/// The options of a command that reads a run's changes, or with `--task` those of one attempt.
struct edit_options : single_run_options {
  std::string task;
  std::uint32_t visit = 0;
  std::uint32_t attempt = 0;
};

/// Adds `--visit` and `--attempt`.
void add_attempt_flags(const syntax& command, edit_options& options);

/// Returns the trees before and after the run, or with `--task` that task's latest edit.
result<std::pair<std::string, std::string>> selected_trees(client::client& api,
                                                           const edit_options& options,
                                                           const v1::Run& run);

/// Prints the commands that show the latest few edits which did not become the subject.
status mention_kept_edits(client::client& api, const v1::Run& run);

}  // namespace stet::cli
