#pragma once

#include "formats/definition.hpp"
#include "services/cli/arguments/common_options.hpp"

/// Files that the user names on the command line.
namespace stet::cli {

/// The start of a file that the user named: enough to tell whether it is over `limit`.
result<std::string> read_named_file(const std::string& path, std::uint64_t limit);

/// A workflow or a contract, with the way to the files beside it.
result<formats::given_file> open_named_file(const std::string& path, const limits& bounds);

/// Nothing if the file has mistakes, which have then been printed.
result<std::optional<formats::loaded_workflow>> load_workflow_file(const options& given);

void report_problems(const options& given, const error& described,
                     const std::vector<workflow::problem>& problems);

}  // namespace stet::cli
