#pragma once

#include <string>
#include <string_view>

/// Why tests did not get as far as an assertion, in the words of common compilers and runtimes.
/// Each gives the first line that says so, or nothing.
namespace stet::evidence {

std::string compile_error_in(std::string_view output);

/// Finds the line about a module, a function or an argument that does not exist.
std::string missing_name_in(std::string_view output);

}  // namespace stet::evidence
