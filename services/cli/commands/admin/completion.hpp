#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stet::cli {

/// The first argument by which a shell's script asks for completions.
inline constexpr std::string_view complete_argument = "internal-complete";

/// Prints the commands or flags that could complete the last of `words`. Returns the exit code.
int complete(const std::vector<std::string>& words);

}  // namespace stet::cli
