#pragma once

#include "formats/definition.hpp"
#include "services/cli/arguments/common_options.hpp"

/// Files that the user names on the command line.
namespace stet::cli {

/// Reads up to `limit` bytes and one more, so that the caller can tell a file that is too long.
result<std::string> read_named_file(const std::string& path, std::uint64_t limit);

/// Reads a workflow, contract or policy, and gives a way to read the files beside it.
result<formats::input_file> open_named_file(const std::string& path, const limits& bounds);

/// Returns nothing if the file has mistakes, which it has then printed.
result<std::optional<formats::loaded_workflow>> load_workflow_file(const common_options& options,
                                                                   const std::string& path);

/// Prints a file's mistakes: `described` to standard error, and with `--json` the list too.
void report_problems(const common_options& options, const error& described,
                     const std::vector<workflow::problem>& problems);

}  // namespace stet::cli
