#pragma once

#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "core/workflow/document.hpp"

namespace stet::formats {

/// One error with each problem as `file:line:column: message` above its source line, in the file's
/// order.
error describe_problems(std::string_view file, std::string_view text,
                        std::vector<workflow::problem> problems);

}  // namespace stet::formats
