#pragma once

#include "services/cli/parser/syntax.hpp"

namespace stet::cli {

/// Returns the command to run, or an exit code if it has printed help, the version or a mistake.
std::variant<invocation, int> parse_arguments(int count, char** arguments);

/// Returns every command with its arguments, in the order of `--help`.
outline outline_of_stet();

/// The first argument by which a shell's script asks for completions.
inline constexpr std::string_view complete_argument = "internal-complete";

/// Prints the commands or flags that could complete the last of `words`. Returns the exit code.
int complete(const std::vector<std::string>& words);

}  // namespace stet::cli
